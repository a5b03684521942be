"""What can be said of a template without knowing the workflow that will send it."""

from collections.abc import Iterable
from functools import cache

from rumbo.engine.action import ACTIONS
from rumbo.engine.checks import check_variables
from rumbo.engine.paths import Parts
from rumbo.engine.templates import Template
from rumbo.engine.variables import SUBSCRIBER_FIELDS, WORKFLOW_FIELDS

_FROM_TRIGGERS = ("trigger", "record", "previous", "item", "event", "reply")
_GMAIL_CLIPS_AT = 102_000


@cache
def _in_some_workflow() -> set[Parts]:
    namespaces = {*_FROM_TRIGGERS, *(action.namespace for action in ACTIONS.values())}
    return {
        *((name,) for name in namespaces - {"", "subscriber", "workflow"}),
        *(("subscriber", name) for name in SUBSCRIBER_FIELDS),
        *(("workflow", name) for name in WORKFLOW_FIELDS),
    }


def warnings_about(parts: Iterable[Template]) -> list[str]:
    messages = []
    for part in parts:
        for issue in check_variables(part, _in_some_workflow()):
            messages.append(issue.message.replace("Nothing before this point", "No workflow"))
        if len(part.encode()) > _GMAIL_CLIPS_AT:
            messages.append("Gmail cuts short an email of over 102 KB, and this one is longer.")
    return list(dict.fromkeys(messages))
