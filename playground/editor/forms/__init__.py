"""The forms, by the name in their URL. They run in the workers, and know nothing of Django."""

from playground.editor.forms import descheduler, fleet, nodes, rules, steps, workloads
from playground.editor.forms.base import Form

FORMS: dict[str, type[Form]] = {
    "node-group": nodes.NodeGroupForm,
    "node": nodes.NodeForm,
    "taint": nodes.TaintForm,
    "workload": workloads.WorkloadForm,
    "strategy": workloads.StrategyForm,
    "claim-template": workloads.ClaimTemplateForm,
    "new-volume": workloads.NewVolumeForm,
    "volume": workloads.VolumeForm,
    "budget": workloads.BudgetForm,
    "priority-class": workloads.PriorityClassForm,
    "toleration": rules.TolerationForm,
    "spread": rules.SpreadForm,
    "node-affinity": rules.NodeAffinityForm,
    "node-preference": rules.NodePreferenceForm,
    "pod-term": rules.PodTermForm,
    "pod-preference": rules.PodPreferenceForm,
    "descheduler": descheduler.DeschedulerForm,
    "step": steps.StepForm,
    **fleet.FLEET_FORMS,
}
