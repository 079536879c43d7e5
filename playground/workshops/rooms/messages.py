"""What a browser may say on a room's socket. static/js/workshop/server.js speaks it."""

import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

_ZERO_WIDTH_JOINER = "\u200d"


def printable(text: str) -> str:
    """On one line, and without the characters that could disguise or reorder its neighbours."""
    kept = (
        each
        for each in " ".join(text.split())
        if each == _ZERO_WIDTH_JOINER or unicodedata.category(each) not in ("Cc", "Cf", "Cs")
    )
    return "".join(kept).strip(f" {_ZERO_WIDTH_JOINER}")


Short = Annotated[str, Field(max_length=1000), AfterValidator(printable)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, lt=2**31)]


class Subject(BaseModel):
    kind: Literal["pod", "node", "app"]
    namespace: Short | None = None
    name: Short


class View(BaseModel):
    """Where the presenter is looking."""

    step: Number = 0
    selected: Subject | None = None
    groupBy: Short | None = None


class Message(BaseModel):
    id: Number = 0


class Present(Message):
    type: Literal["present"]
    secret: Short


class Join(Message):
    type: Literal["join"]
    nickname: Short = ""
    token: Short = ""


class Answer(Message):
    type: Literal["answer"]
    choice: Number


class Check(Message):
    type: Literal["check"]
    source: Text
    handIn: bool = False


class Steering(Message):
    """Only the presenter's are obeyed."""


class Move(Steering):
    type: Literal["move"]
    view: View


class Show(Steering):
    type: Literal["show"]
    source: Text
    view: View = View()


class Open(Steering):
    """Another scenario or lesson. Without a source, a lesson opens at its start."""

    type: Literal["open"]
    source: Text = ""
    lesson: Text = ""
    title: Short = ""


class Ask(Steering):
    type: Literal["ask"]


class Reveal(Steering):
    type: Literal["reveal"]


class Fetch(Steering):
    type: Literal["attempt"]
    participant: Number


class Remove(Steering):
    type: Literal["remove"]
    participant: Number


class End(Steering):
    type: Literal["end"]


Request = Present | Join | Answer | Check | Move | Show | Open | Ask | Reveal | Fetch | Remove | End
REQUESTS = TypeAdapter[Request](Annotated[Request, Field(discriminator="type")])
