"""Refusals that are no fault of the text. Each names its limit."""

from django.conf import settings

from scheduler_core.manifests.problems import Problem


class OverLimitError(Exception):
    """The work needs more time or memory than the server allows."""

    status = 422

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (Problem(None, str(self)),)


class WorkerDiedError(OverLimitError):
    """The same work may well succeed in the next worker."""

    def __init__(self) -> None:
        super().__init__("the worker died before it answered; try again")


class TooBigError(OverLimitError):
    status = 413

    def __init__(self) -> None:
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        super().__init__(f"the text is over the server's limit of {most / 2**20:g} MB")


class TooMuchError(OverLimitError):
    """One address asks for more than its share. It may try again later."""

    status = 429


class CannotReadError(OverLimitError):
    status = 503

    def __init__(self) -> None:
        super().__init__(
            "the server cannot use its links and rooms: its disk is full, or its database is down. "
            "Nothing was changed; try again later"
        )


class CannotStoreError(OverLimitError):
    status = 503

    def __init__(self) -> None:
        super().__init__(
            "the server could not store this: its disk is full, or its database is down. "
            "Your text is unchanged; download it, or try again later"
        )
