"""A verdict and its parts. More kinds may come: treat an unknown one as a reason to ask."""

import json
from typing import Any, Literal, NamedTuple, NoReturn

from . import _native

Decision = Literal["allow", "ask", "deny"]


class Span(NamedTuple):
    """Indices into the command as it was given, end exclusive."""

    start: int
    end: int


class Finding(NamedTuple):
    """One observation, such as a `write` or a `substitution`. The message is not stable."""

    kind: str
    span: Span
    command: int | None
    """An index into `Verdict.commands`."""
    message: str
    catastrophic: bool


class Command(NamedTuple):
    """A simple command that may run."""

    argv: tuple[str | None, ...]
    """`None` stands for any number of words that are not known until run time."""
    head: str
    span: Span


class PathUse(NamedTuple):
    """A path that the command would `read`, `write` or `delete`."""

    path: str
    access: str


class Scope(NamedTuple):
    """What a grant would cover: `none`, an `exact` string, a `git` operation or a `head`."""

    kind: str
    key: str | None


class DecidedBy(NamedTuple):
    """The `mode`, `rule` or `grant` that decided."""

    kind: str
    id: str
    source: str | None


class Verdict:
    """A decision about one command, with its grounds. Details are worked out when first read."""

    __slots__ = ("_native", "_parsed")

    def __init__(self, native: _native.Verdict) -> None:
        self._native = native
        self._parsed: dict[str, Any] | None = None

    def _field(self, name: str) -> Any:
        if self._parsed is None:
            self._parsed = self.to_dict()
        return self._parsed[name]

    @property
    def decision(self) -> Decision:
        return self._native.decision()

    @property
    def reason(self) -> str:
        """A sentence that says why."""
        return self._native.reason()

    @property
    def class_(self) -> str:
        """`read`, `change`, `unknown` or `dangerous`, whatever the policy."""
        return self._native.class_name()

    @property
    def text(self) -> str:
        """The text that was judged: for a list of words, those words quoted."""
        return self._native.text()

    @property
    def decided_by(self) -> DecidedBy:
        decider = self._field("decided_by")
        return DecidedBy(decider["kind"], decider["id"], decider.get("source"))

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding(
                each["kind"],
                Span(*each["span"]),
                each["command"],
                each["message"],
                each.get("catastrophic", False),
            )
            for each in self._field("findings")
        ]

    @property
    def commands(self) -> list[Command]:
        """Every simple command that may run, nested ones too, in source order."""
        return [
            Command(tuple(each["argv"]), each["head"], Span(*each["span"]))
            for each in self._field("commands")
        ]

    @property
    def paths(self) -> list[PathUse]:
        return [PathUse(each["path"], each["access"]) for each in self._field("paths")]

    @property
    def scope(self) -> Scope:
        """What a grant for the whole command would cover."""
        return _scope(self._field("scope"))

    @property
    def suggestions(self) -> list[Scope]:
        """The scope of each part that still asks."""
        return [_scope(each) for each in self._field("suggestions")]

    def to_dict(self) -> dict[str, Any]:
        """What `classify check --json` prints, with spans as indices into the command."""
        fields: dict[str, Any] = json.loads(self._native.to_json())
        return fields

    def __bool__(self) -> NoReturn:
        # Otherwise `if classify(command):` would run everything.
        raise TypeError('a verdict is neither true nor false: test verdict.decision == "allow"')

    def __repr__(self) -> str:
        return f"<Verdict {self.decision}: {self.reason}>"


def _scope(fields: dict[str, Any]) -> Scope:
    return Scope(fields["kind"], fields.get("key"))
