"""Decision rules and webhook subscriptions: workflows of one action, each saved as one form."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json, Model, Name
from rumbo.engine.program import Program
from rumbo.errors import Conflict, Fault, Invalid, NotFound
from rumbo.records.endpoints import address_warnings
from rumbo.web.paging import Answer, Window
from rumbo.web.permissions import permission
from rumbo.workflows.publishing import find_problems, publish, save_draft, set_enabled
from rumbo.workflows.versions import load_version

READ_RULES = permission("rules:read", "See decision rules and webhook subscriptions", "viewer")
WRITE_RULES = permission("rules:write", "Change and test rules and subscriptions", "admin")

_SELECT = """
SELECT w.id, w.key, w.enabled, w.version_id, v.document
FROM workflows w JOIN workflow_versions v ON v.id = w.version_id
"""


def callback_key(key: str) -> str:
    """Of the connector for a rule's callback."""
    return f"{key[:90]}-callback"


class Form(Model):
    name: Name
    enabled: bool = True
    conditions: list[Any] = Field(default_factory=list)
    """A filter, which sees `record` and, on an update, `previous`."""


class SavedForm(Answer):
    key: str
    """Of its workflow too."""
    name: str
    enabled: bool
    object: str | None
    events: list[str]
    conditions: list[Any]
    warnings: list[Fault] = Field(default_factory=list)
    """Lists leave them out."""


@dataclass(frozen=True, slots=True)
class Stored:
    key: str
    enabled: bool
    document: Json
    program: Program

    @property
    def config(self) -> Json:
        return dict(self.document["steps"][0]["actions"][0].get("config", {}))

    def described(self) -> Json:
        trigger = self.program.trigger.model_dump(include={"object", "events", "updates"})
        return {
            "key": self.key,
            "name": self.program.document.name,
            "enabled": self.enabled,
            "object": trigger.get("object"),
            "events": trigger["events"],
            "updates": trigger.get("updates"),
            "conditions": self.document["trigger"].get("conditions", []),
        }


@dataclass(frozen=True, slots=True)
class FormKind:
    noun: str
    action_type: str
    trigger_types: tuple[str, ...]
    config_at: str
    """What comes before the name of one of the action's fields, in the form."""

    def _fits(self, document: str) -> str:
        triggers = ", ".join(f"'{name}'" for name in self.trigger_types)
        return f"""coalesce({document} #>> '{{trigger,type}}' IN ({triggers})
            AND {document} #>> '{{steps,0,actions,0,action_type}}' = '{self.action_type}'
            AND {document} #> '{{steps,0,actions,1}}' IS NULL
            AND {document} #> '{{steps,1}}' IS NULL, false)"""

    async def page(
        self, tx: Tx, paging: Window, object: str | None = None, key: str | None = None
    ) -> tuple[list[Stored], str | None]:
        fits = self._fits("v.document").replace("{", "{{").replace("}", "}}")
        filters = {f"{fits} AND {{0}}": True, "w.listens_to = {0}": object, "w.key = {0}": key}
        rows, cursor = await paging.fetch(tx, _SELECT, filters, "w")
        forms = [
            Stored(key, enabled, document, (await load_version(tx, version_id)).program)
            for _, key, enabled, version_id, document in rows
        ]
        return forms, cursor

    async def find(self, tx: Tx, key: str) -> Stored:
        forms, _ = await self.page(tx, Window(1, None), key=key)
        if not forms:
            raise NotFound(f"There is no {self.noun} '{key}'.")
        return forms[0]

    async def lock_draft(self, tx: Tx, key: str) -> Json:
        """The document that saving would replace: none, or one that the form can hold."""
        row = await tx.fetchrow(
            f"SELECT draft, {self._fits('draft')} AS fits FROM workflows"
            " WHERE project_id = current_project() AND key = $1 FOR NO KEY UPDATE",
            key,
        )
        if row and not row["fits"]:
            raise Conflict(f"The workflow '{key}' is not a {self.noun}. Use the editor for it.")
        return row["draft"] if row else {}

    async def save(self, tx: Tx, key: str, form: Form, trigger: Json, config: Json) -> None:
        """Publishes it. What the editor has added to it is kept."""
        earlier = await self.lock_draft(tx, key)
        step: Json = earlier["steps"][0] if earlier else {"id": "main", "actions": [{}]}
        action = step["actions"][0] | {"action_type": self.action_type, "config": config}
        if earlier and earlier["trigger"]["type"] == trigger["type"]:
            trigger = earlier["trigger"] | trigger
        document = earlier | {
            "name": form.name,
            "trigger": trigger | {"conditions": form.conditions},
            "steps": [step | {"actions": [action]}],
        }
        await save_draft(tx, key, document)
        try:
            await publish(tx, key)
        except Invalid as refusal:
            raise Invalid.of([self._in_the_form(fault) for fault in refusal.faults]) from None
        await set_enabled(tx, key, form.enabled)

    async def warnings(
        self, tx: Tx, form: Stored, field: str, endpoint: Json | None
    ) -> list[Fault]:
        """`field` is where the form has its `endpoint`."""
        internal = address_warnings(tx, f"{field}.url", (endpoint or {}).get("url"))
        return [
            *(self._in_the_form(one) for one in await find_problems(tx, form.document)),
            *(Fault(path=issue.field, message=issue.message) for issue in internal),
        ]

    def _in_the_form(self, fault: Fault) -> Fault:
        path = re.sub(r"^steps\.[^.]+\.actions\.0\.config\.?", self.config_at, fault.path)
        return Fault(path=path.removeprefix("trigger.").rstrip("."), message=fault.message)

    async def owns(self, tx: Tx, key: str, connector: str) -> bool:
        """Whether saving the form may overwrite that connector: only if it already uses it."""
        forms, _ = await self.page(tx, Window(1, None), key=key)
        return bool(forms) and connector in (callback_key(key), *forms[0].config.values())
