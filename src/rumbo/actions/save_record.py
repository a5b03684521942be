from collections.abc import Iterable

from pydantic import Field

from rumbo.engine.action import Action, Issue, Preset
from rumbo.engine.project import World
from rumbo.engine.records import SUBSCRIBER, ObjectName, RecordSaved, record_of
from rumbo.engine.run import ActionFailed, Outcome, Turn
from rumbo.engine.subscriber import merge
from rumbo.engine.templates import Fields, Template


class SaveRecord(Action):
    """Create a record, or change some of its fields. This starts its object's workflows too."""

    action_type = "record.save"
    label = "Save record"
    ui_category = "data"
    namespace = "record"
    presets = [Preset(id="save_record", label="Save record", icon="database", config={})]

    object: ObjectName
    id: Template
    """For the record that the run is about, {{ record.id }}."""
    fields: Fields = Field(min_length=1)
    """Merged by name. Null deletes a field."""

    def run(self, turn: Turn) -> Outcome:
        record_id, fields = turn.render(self.id).strip(), turn.render(self.fields)
        if not 0 < len(record_id) <= 200:
            raise ActionFailed("The id of a record has 1 to 200 characters.")
        for issue in self.check(turn.world):
            raise ActionFailed(issue.message)
        is_own = record_of(turn.context) == (self.object, record_id)
        try:
            merged = merge(turn.context["record"] if is_own else {}, fields)
        except ValueError as error:
            raise ActionFailed(f"The fields are too large. {error}") from None
        if is_own:
            turn.replace("record", merged)
        turn.effects.append(RecordSaved(str(self.object), record_id, fields))
        return None

    def check(self, world: World) -> Iterable[Issue]:
        if self.object == SUBSCRIBER:
            yield Issue(field="object", message="To change a subscriber, use subscriber.update.")
        elif self.object.is_external(world):
            yield Issue(field="object", message="Rumbo stores no fields of an external object.")
