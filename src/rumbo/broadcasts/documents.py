"""The workflows of Rumbo's own that carry a lone message through the engine."""

from typing import Any, Literal

from pydantic import Field, ValidationError

from rumbo.db.runtime import Tx
from rumbo.engine.action import ACTIONS
from rumbo.engine.document import Problem
from rumbo.engine.model import Json, Model
from rumbo.errors import Fault, Invalid, faults_of
from rumbo.workflows.publishing import freeze_draft, save_draft
from rumbo.workflows.versions import Version

Channel = Literal["email", "push", "sms"]


class LoneMessage(Model):
    channel: Channel = "email"
    message: dict[str, Any] = Field(default_factory=dict)
    """The config of `comms.send_email`, `comms.send_push` or `comms.send_sms`."""

    def check(self, config: Json) -> None:
        try:
            ACTIONS[f"comms.send_{self.channel}"].model_validate(config)
        except ValidationError as error:
            raise Invalid.of(faults_of(error.errors(), "message")) from None

    def document(self, name: str, config: Json, wait_until: Json | None = None) -> Json:
        send = {"action_type": f"comms.send_{self.channel}", "config": config}
        steps = [{"id": "message", "actions": [send]}]
        if wait_until:
            wait = {"action_type": "flow.wait_until", "config": wait_until}
            go_on = {"action_type": "flow.goto_step", "config": {"target_step_id": "message"}}
            steps.insert(0, {"id": "send_at", "actions": [wait, go_on]})
        return {"name": name, "reentry": {"rule": "always"}, "steps": steps}


async def make_version(tx: Tx, key: str, document: Json) -> Version:
    """The key is in brackets, which hides the workflow. Never published, it counts in no plan."""
    try:
        version, _ = await freeze_draft(tx, await save_draft(tx, key, document))
    except Invalid as refusal:
        raise Invalid.of([_in_request(problem) for problem in refusal.faults]) from None
    return version


def refuse_unsendable(problems: list[Problem]) -> list[Fault]:
    """Returns the warnings. A workflow may wait for its connector to exist; a send cannot."""
    if errors := [p for p in problems if p.severity == "error" or p.field == "connector"]:
        raise Invalid.of([_in_request(problem) for problem in errors])
    return [_in_request(problem) for problem in problems]


def _in_request(fault: Fault) -> Fault:
    """Names the field of the request, and not of the workflow made from it."""
    path = fault.path
    if isinstance(fault, Problem):
        path = f"message.{fault.field or ''}".rstrip(".") if fault.step == "message" else "send_at"
    return Fault(path=path, message=fault.message)
