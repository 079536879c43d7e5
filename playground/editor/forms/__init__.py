"""The forms, by the name in their URL. They run in the workers, and know nothing of Django."""

from playground.editor.forms import (
    autoscalers,
    descheduler,
    fleet,
    nodes,
    pools,
    rules,
    settings,
    steps,
    workloads,
)
from playground.editor.forms.base import Form

FORMS: dict[str, type[Form]] = {
    "node-group": nodes.NodeGroupForm,
    "node": nodes.NodeForm,
    "node-pool": pools.NodePoolForm,
    "provisioner": pools.ProvisionerForm,
    "pool-requirement": pools.PoolRequirementForm,
    "pool-budget": pools.PoolBudgetForm,
    "instance-type": pools.InstanceTypeForm,
    "taint": nodes.TaintForm,
    "workload": workloads.WorkloadForm,
    "strategy": workloads.StrategyForm,
    "claim-template": workloads.ClaimTemplateForm,
    "new-volume": workloads.NewVolumeForm,
    "volume": workloads.VolumeForm,
    "budget": workloads.BudgetForm,
    "hpa": autoscalers.HorizontalForm,
    "vpa": autoscalers.VerticalForm,
    "priority-class": workloads.PriorityClassForm,
    "toleration": rules.TolerationForm,
    "spread": rules.SpreadForm,
    "node-affinity": rules.NodeAffinityForm,
    "node-preference": rules.NodePreferenceForm,
    "pod-term": rules.PodTermForm,
    "pod-preference": rules.PodPreferenceForm,
    "descheduler": descheduler.DeschedulerForm,
    "settings": settings.SettingsForm,
    "step": steps.StepForm,
    **fleet.FLEET_FORMS,
}
