"""The registry, as editors read it. These come before `/workflows/{key}`, by the file's name."""

import inspect
from functools import cache
from typing import Any

from rumbo.engine.action import ACTIONS, Category, OnError
from rumbo.engine.trigger import TRIGGERS
from rumbo.errors import NotFound, did_you_mean
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router
from rumbo.workflows.routes import Reading

router = api_router("Actions")


class ActionPreset(Answer):
    id: str
    label: str
    icon: str
    ui_category: Category
    description: str
    action_type: str
    config: dict[str, Any]


class RunPolicy(Answer):
    timeout_ms: int
    retries: int


class ActionDefinition(Answer):
    action_type: str
    ui_category: Category
    label: str
    description: str
    config_schema: dict[str, Any]
    input_requirements: list[str]
    output_schema: dict[str, str]
    supports_response_policy: bool
    response_policy_default: bool
    is_terminal: bool
    on_error: OnError
    run_policy: RunPolicy


class TriggerDefinition(Answer):
    type: str
    label: str
    description: str
    config_schema: dict[str, Any]


class TriggerPreset(Answer):
    id: str
    label: str
    trigger: dict[str, Any]
    reentry: dict[str, Any]


def _summary(kind: type) -> str:
    return " ".join(inspect.cleandoc(kind.__doc__ or "").split())


@cache
def action_definition(action_type: str) -> ActionDefinition:
    action = ACTIONS[action_type]
    declared = {name: getattr(action, name, None) for name in ActionDefinition.model_fields}
    return ActionDefinition.model_validate(
        declared
        | {
            "description": _summary(action),
            "config_schema": action.model_json_schema(),
            "run_policy": RunPolicy(timeout_ms=action.timeout_ms, retries=action.retries),
        }
    )


@router.get("/workflows/action-presets")
async def list_action_presets(_tx: Reading) -> Page[ActionPreset]:
    """The cards of the editor's palette."""
    return Page(
        items=[
            ActionPreset(
                **preset.model_dump(exclude={"description"}),
                description=preset.description or _summary(action),
                ui_category=action.ui_category,
                action_type=action.action_type,
            )
            for action in ACTIONS.values()
            for preset in action.presets
        ]
    )


@router.get("/workflows/action-schemas")
async def list_action_schemas(_tx: Reading) -> Page[ActionDefinition]:
    return Page(items=[action_definition(action_type) for action_type in ACTIONS])


@router.get("/workflows/action-schemas/{action_type}")
async def get_action_schema(_tx: Reading, action_type: str) -> ActionDefinition:
    if action_type not in ACTIONS:
        raise NotFound(f"There is no action '{action_type}'.{did_you_mean(action_type, ACTIONS)}")
    return action_definition(action_type)


@router.get("/workflows/trigger-presets")
async def list_trigger_presets(_tx: Reading) -> Page[TriggerPreset]:
    """Ready-made values for a document's `trigger` and `reentry`."""
    return Page(
        items=[
            TriggerPreset(**preset.model_dump(), trigger={"type": name, **preset.config})
            for name, trigger in TRIGGERS.items()
            for preset in trigger.presets
        ]
    )


@router.get("/workflows/trigger-schemas")
async def list_trigger_schemas(_tx: Reading) -> Page[TriggerDefinition]:
    return Page(
        items=[
            TriggerDefinition(
                type=name,
                label=trigger.label,
                description=_summary(trigger),
                config_schema=trigger.model_json_schema(),
            )
            for name, trigger in TRIGGERS.items()
        ]
    )
