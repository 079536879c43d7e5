"""Refusals that are no fault of the text. Each names its limit."""


class OverLimitError(Exception):
    """The work needs more time or memory than the server allows."""

    status = 422


class TooBigError(OverLimitError):
    status = 413

    def __init__(self, most: int) -> None:
        super().__init__(f"the text is over the server's limit of {most / 2**20:g} MB")


class TooMuchError(OverLimitError):
    """One address asks for more than its share. It may try again later."""

    status = 429
