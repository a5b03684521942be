from typing import Literal, Self

from pydantic import Field, model_validator

from rumbo.engine.action import Action, Preset
from rumbo.engine.crm import NOBODY_ACTIVE, AssignSeller, Level, acting
from rumbo.engine.given import Given
from rumbo.engine.members import MemberId
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait


class Assign(Action):
    """Give the person, or their group, a seller. Whoever already has one keeps them."""

    action_type = "crm.assign_seller"
    label = "Assign seller"
    ui_category = "crm"
    permission = "crm:write"
    namespace = "crm"
    input_requirements = ["trigger.lead_id|trigger.contact_id|trigger.group_id|subscriber"]
    output_schema = {
        "crm.assigned_employee_id": "number",
        "crm.assigned_employee_name": "string",
        "crm.assignment_status": "string",
    }
    presets = [
        Preset(
            id="assign_seller",
            label="Assign seller",
            icon="user-check",
            config={"mode": "specific", "employee_id": None},
        ),
        Preset(
            id="share_among_team",
            label="Share among team",
            icon="users",
            description="Give each person to the next seller of a team, in turn.",
            config={"mode": "round_robin", "employee_ids": []},
        ),
    ]

    mode: Literal["specific", "round_robin"]
    employee_id: MemberId | None = None
    """The seller, in the mode specific."""
    employee_ids: list[MemberId] = Field(default_factory=list, max_length=500)
    """The sellers who take turns, in the mode round_robin."""
    level: Level = "lead"
    """A lead, a contact who is not marked as one, or everyone in the person's group."""
    reassign: bool = False
    """Replace the seller that they already have."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not self._team:
            field = "employee_id" if self.mode == "specific" else "employee_ids"
            raise ValueError(f"Choose whom to assign, in {field}.")
        return self

    @property
    def _team(self) -> list[MemberId]:
        if self.mode == "round_robin":
            return list(dict.fromkeys(self.employee_ids))
        return [self.employee_id] if self.employee_id else []

    def run(self, turn: Turn) -> Outcome:
        if turn.run.subscriber_id is None:
            raise ActionFailed("There is nobody to assign: this run is not about a person.")
        effect = AssignSeller(
            self.level,
            [int(seller) for seller in self._team if seller.find(turn.world)],
            f"{turn.workflow_id} {turn.context['workflow']['current_step_id']}",
            self.reassign,
            acting(turn.context["trigger"]),
            turn.run.sequence,
        )
        turn.effects.append(effect)
        return Wait()

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "assignment":
            return Ignore()
        if "error" in signal.data:
            raise ActionFailed(signal.data["error"])
        turn.note = {
            signal.data["status"]: signal.data["name"],
            "by": acting(turn.context["trigger"])["name"],
        }
        turn.write(
            {
                "assigned_employee_id": signal.data["id"],
                "assigned_employee_name": signal.data["name"],
                "assignment_status": signal.data["status"],
            }
        )
        return None

    def assume(self, turn: Turn, given: Given) -> Signal:
        for seller in self._team:
            if member := seller.find(turn.world):
                data = {"id": int(seller), "name": member.name, "status": "assigned"}
                return Signal("assignment", data=data)
        return Signal("assignment", data={"error": NOBODY_ACTIVE})
