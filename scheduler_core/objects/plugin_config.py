"""The `pluginConfig` list, which the scheduler's and the descheduler's profiles share."""

from typing import ClassVar, TypeVar

from pydantic import InstanceOf

from scheduler_core.objects.base import Model, model

Args = TypeVar("Args", bound=Model)


@model
class Configured(Model):
    """A profile. The type of each `args` depends on the name beside it, so it is read last."""

    argument_types: ClassVar[tuple[tuple[str, type[Model]], ...]] = ()

    arguments: tuple[InstanceOf[Model], ...] = ()

    def args(self, kind: type[Args]) -> Args:
        """A plugin's arguments, or its defaults."""
        return next((each for each in self.arguments if type(each) is kind), None) or kind()
