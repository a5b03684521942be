"""The fields that an object's records have, so that forms can offer them."""

from rumbo.audience.subscribers import blank_subscriber
from rumbo.audience.vocabulary import ValueType, typed_fields
from rumbo.db.runtime import Tx
from rumbo.engine.program import Program
from rumbo.engine.records import SUBSCRIBER
from rumbo.triggers.record import Record
from rumbo.workflows.variables import fields_seen

_SAMPLED = 50


@fields_seen.listen
async def _of_the_latest_records(tx: Tx, program: Program) -> dict[str, dict[str, ValueType]]:
    if not isinstance(program.trigger, Record):
        return {}
    sample = blank_subscriber("") if program.trigger.object == SUBSCRIBER else {}
    for (fields,) in await tx.fetch(
        "SELECT fields FROM records WHERE project_id = current_project() AND object = $1"
        " AND id > 0 ORDER BY id DESC LIMIT $2",
        *(str(program.trigger.object), _SAMPLED),
    ):
        sample = fields | sample
    return dict.fromkeys(("record", "previous"), typed_fields(sample))
