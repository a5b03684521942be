"""What a task asks, of whom and until when. The API and `task.create` share these terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, field_validator, model_validator

from rumbo.engine.action import Issue
from rumbo.engine.members import Member, MemberEmail
from rumbo.engine.model import Json, Key, Marked, Model, Name, widget
from rumbo.engine.paths import Parts, dotted, read
from rumbo.engine.project import Catalog
from rumbo.engine.records import record_paths
from rumbo.errors import did_you_mean

UNDO_WINDOW = timedelta(seconds=60)
PRIORITIES = ("normal", "high", "urgent")
URGENT = 2
MAX_TITLE = 500
MAX_DESCRIPTION = 20_000
MAX_COMMENT = 4_000


def _priority(value: Any) -> Any:
    return PRIORITIES.index(value) if value in PRIORITIES else value


Priority = Annotated[Literal[0, 1, 2], BeforeValidator(_priority), widget("priority")]
Minutes = Annotated[float, Field(ge=0, le=5_000_000), widget("minutes")]
# A path inside a record, and the value that a question printed for it.
Quote = tuple[Parts, Any]


class Role(Marked):
    """Not a `Reference`: who holds it is read when someone decides, so it may be filled later."""

    widget = "role"
    max_length = 100


class Option(Model):
    id: Key
    label: Name
    require_comment: bool = Field(
        False, validation_alias=AliasChoices("require_comment", "requireComment")
    )


DEFAULT_OPTIONS = [Option(id="approve", label="Approve"), Option(id="reject", label="Reject")]


class Assignee(Model):
    assigned_role: Role | None = None
    """With neither a role nor a member, anyone may decide."""
    assigned_member: MemberEmail | None = None
    """With a role too, that member, for as long as they hold the role."""


class Terms(Assignee):
    options: Annotated[list[Option], widget("task-options")] = Field(
        default_factory=lambda: DEFAULT_OPTIONS, max_length=20
    )
    """By default, Approve and Reject."""
    require_comment: bool = Field(False, title="Every option needs a comment")
    priority: Priority = 0
    """0 is normal, 1 high and 2 urgent."""
    due_in_minutes: Minutes | None = Field(None, title="Due in")
    escalate_after_minutes: Minutes | None = Field(None, title="Time after the due date")
    """Then it escalates, or expires if it names nobody to escalate to."""
    escalate_to_role: Role | None = None
    escalate_to_member: MemberEmail | None = None
    notify: list[Literal["email", "whatsapp"]] | None = Field(None, max_length=2)
    """Where assignees are asked, beside the bell. By default, wherever there is a connector."""

    @field_validator("options", mode="before")
    @classmethod
    def _default_if_empty(cls, options: Any) -> Any:
        return options or DEFAULT_OPTIONS

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({option.id for option in self.options}) < len(self.options):
            raise ValueError("Two options have the same id.")
        dues = [getattr(self, "due_at", None), self.due_in_minutes]
        if None not in dues:
            raise ValueError("Give due_at or due_in_minutes, not both.")
        if self.escalate_after_minutes is not None and dues == [None, None]:
            raise ValueError("escalate_after_minutes counts from a due date. Give one.")
        return self

    @property
    def escalates(self) -> bool:
        return bool(self.escalate_to_role or self.escalate_to_member)

    def due_from(self, now: datetime) -> datetime | None:
        return None if self.due_in_minutes is None else now + timedelta(minutes=self.due_in_minutes)

    def warnings(self, catalog: Catalog) -> Iterator[Issue]:
        yield from assignee_warnings("assigned", self.assigned_role, self.assigned_member, catalog)
        yield from assignee_warnings(
            "escalate_to", self.escalate_to_role, self.escalate_to_member, catalog
        )
        if self.escalates and self.escalate_after_minutes is None:
            message = "Without escalate_after_minutes the task never escalates."
            yield Issue(field="escalate_after_minutes", message=message, severity="warning")


def assignee_warnings(
    prefix: str, role: str | None, email: str | None, catalog: Catalog
) -> Iterator[Issue]:
    roles: dict[str, list[Member]] = catalog.get("role", {})
    # With no roles at all there is no project to ask, as when a file is checked.
    if role and roles and not any(is_assignee(one, role, email) for one in roles.get(role) or ()):
        who = f"{email} does not hold" if email else "Nobody holds"
        hint = "" if role in roles else did_you_mean(role, roles)
        message = f"{who} the role '{role}', so for now only administrators can decide.{hint}"
        yield Issue(field=f"{prefix}_role", message=message, severity="warning")


def is_assignee(member: Member, role: str | None, email: str | None) -> bool:
    return member.active and role in (None, *member.roles) and email in (None, member.email)


def deadline(due_at: datetime | None, escalate_after_minutes: float | None) -> datetime | None:
    """When a task escalates or expires."""
    if due_at is None or escalate_after_minutes is None:
        return None
    return due_at + timedelta(minutes=escalate_after_minutes)


def one_line(title: str) -> str:
    return " ".join(title.split())[:MAX_TITLE]


def quote_record(paths: Iterable[Parts], context: Json) -> list[Quote]:
    return [(path[1:], read(context, path)) for path in record_paths(paths)]


def changes_since(quotes: Iterable[Quote], fields: Json) -> Json | None:
    """What a question says of its record that is no longer so."""
    compared = ((path, before, read(fields, path)) for path, before in quotes)
    changes = {dotted(path): {"before": a, "after": b} for path, a, b in compared if a != b}
    return changes or None


@dataclass(slots=True, kw_only=True)
class OpenTask:
    """The effect of opening a task, with its templates rendered."""

    terms: Terms
    title: str
    description: str | None
    quotes: list[Quote]
    priority: int
    due_at: datetime | None
    object: str | None
    record_id: str | None
    correlation_id: str | None
    on_resolve_workflow: str | None
    source: str | None = None
    callback_connector: str | None = None
    callback: Json | None = None
    """Its `url` and `secret`, where it has no connector."""
    awaited: int | None = None

    @property
    def expires_at(self) -> datetime | None:
        """None if it would escalate, or only be overdue."""
        terms = self.terms
        return None if terms.escalates else deadline(self.due_at, terms.escalate_after_minutes)
