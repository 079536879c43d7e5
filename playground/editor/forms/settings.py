"""The form for the settings of the whole scenario."""

from playground.editor.forms.base import Field, Form, Values
from scheduler_core.manifests.editing import get, put


class SettingsForm(Form):
    title = "settings"
    is_removable = False
    fields = (
        Field("podStartup", "Pod startup", "From bound to Ready. 5s if empty.", ("podStartup",)),
        Field(
            "nodeStartup",
            "Node startup",
            "From a node's launch until it takes pods. 45s if empty.",
            ("nodeStartup",),
        ),
        Field(
            "outOfServiceAfter",
            "Out of service after",
            "A node that is NotReady so long is fenced, which frees its pods. Never if empty.",
            ("outOfServiceAfter",),
        ),
        Field(
            "zones",
            "Zones for new nodes",
            "Where pools can launch. Those of the nodes and the pools if empty.",
            ("zones",),
            "list",
            suggests="zones",
        ),
        Field("until", "Run until", "Such as 30m. Until all is at rest if empty.", ("until",)),
        Field(
            "seed", "Seed", "Breaks the ties that Kubernetes leaves to chance.", ("seed",), "number"
        ),
    )

    @property
    def is_new(self) -> bool:
        return False

    def values(self) -> Values:
        origin = self.draft.find("Scenario")
        spec = get(origin and self.draft.read(origin), ("spec",))
        return {field.name: field.shown(get(spec, (field.name,))) for field in self.fields}

    def save(self, values: Values) -> None:
        before = self.values()
        if changed := {name: value for name, value in values.items() if before[name] != value}:
            with self.draft.editing(self.draft.settings()) as scenario:
                if not get(scenario, ("spec",)):
                    put(scenario, ("spec",), {})
                self.write(scenario["spec"], changed)
