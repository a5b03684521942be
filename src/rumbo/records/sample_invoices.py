"""A test project with no Zauru connector reads its invoices from records instead."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from rumbo.db.runtime import Row, Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result
from rumbo.engine.calendar import Day
from rumbo.engine.messages import CAPTURE
from rumbo.engine.model import Json, Model
from rumbo.errors import faults_of
from rumbo.providers.base import Sent
from rumbo.providers.zauru import STATUSES, belongs_to, page_of

OBJECT = "zauru_invoice"


class _Fields(Model):
    date: Day | None = None
    total: Decimal = Decimal()
    currency_id: int = 1
    paid: bool = False
    voided: bool = False
    customer_id: int | None = None
    customer_name: str | None = None
    customer_email: str | None = None
    customer_phone: str | None = None


def _invoice(record: Row, saved_on: date) -> Json:
    fields = _Fields.model_validate(record["fields"])
    return fields.model_dump(mode="json") | {
        "id": record["id"],
        "number": record["key"],
        "date": fields.date or str(saved_on),
        "status": "voided" if fields.voided else "emitted",
    }


def _is_wanted(invoice: Json, search: Json) -> bool:
    dates, before = search["dates"], search.get("before")
    return (
        STATUSES[search["status"]].items() <= invoice.items()
        and (not dates or dates[0] <= invoice["date"] <= dates[1])
        and (not before or invoice["id"] < before)
        and belongs_to(invoice, search.get("customer"))
    )


@gate(90)
async def _read_from_records(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    reads = {one.id: one for one in deliveries if one.channel == "zauru" and tx.project.is_test}
    captured = await tx.write(
        "SELECT id FROM deliveries d WHERE project_id = current_project() AND id = ANY($1)"
        " AND (SELECT key FROM connectors WHERE id = d.connector_id) = $2",
        *([(id,) for id in reads], CAPTURE),
    )
    if not captured:
        return []
    zone, invoices = ZoneInfo(tx.project.timezone or "UTC"), []
    for record in await tx.fetch(
        "SELECT * FROM records WHERE project_id = current_project() AND object = $1 AND id > 0"
        " ORDER BY id DESC",
        OBJECT,
    ):
        try:
            invoices.append(_invoice(record, record["created_at"].astimezone(zone).date()))
        except ValidationError as error:
            fault = faults_of(error.errors())[0]
            reason = f"In the {OBJECT} '{record['key']}', {fault.path}: {fault.message}"
            return [Result(reads[id], "dead", reason) for (id,) in captured]
    results = []
    for (id,) in captured:
        search = reads[id].payload or {}
        found = page_of([one for one in invoices if _is_wanted(one, search)], search["limit"])
        results.append(Result(reads[id], "sent", tried=True, answer=Sent(result=found)))
    return results
