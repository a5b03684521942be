from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from rumbo.engine.action import Preset
from rumbo.engine.calendar import Day
from rumbo.engine.given import Given
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import Json
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait

# A read that has not left by then is about the wrong day.
_LIFETIME = timedelta(hours=12)


def _money(amount: Decimal) -> Json:
    """A number for conditions, which is exact to 15 digits, and text for messages."""
    number = int(amount) if amount == amount.to_integral_value() else float(amount)
    return {"total": number, "total_text": f"{amount:,.2f}"}


def _summary(invoices: list[Json]) -> Json:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    items = []
    for invoice in invoices:
        amount = Decimal(str(invoice.get("total", 0)))
        totals[str(invoice.get("currency_id"))] += amount
        items.append(invoice | _money(amount))
    return {
        "items": items,
        "count": len(items),
        "totals": {currency: _money(amount)["total"] for currency, amount in totals.items()},
        **(_money(sum(totals.values(), Decimal())) if len(totals) < 2 else {}),
    }


class ReadInvoices(SendingAction):
    """Look up invoices in Zauru, the newest first. Nothing there is changed."""

    action_type = "zauru.read_invoices"
    label = "Find invoices"
    ui_category = "data"
    channel = "zauru"
    permission = "invoices:read"
    namespace = "zauru"
    assumes = "response"
    input_requirements = ["trigger.entity_id"]
    output_schema = {
        "zauru.{output_key}.items": "array",
        "zauru.{output_key}.count": "number",
        "zauru.{output_key}.total": "number",
        "zauru.{output_key}.total_text": "string",
        "zauru.{output_key}.totals": "object",
        "zauru.{output_key}.has_more": "boolean",
        "zauru.{output_key}.as_of": "string",
    }
    timeout_ms = 15_000
    retries = 1
    presets = [
        Preset(id="find_invoices", label="Find invoices", icon="receipt", config={"days_ago": 1})
    ]

    date_mode: Literal["days_ago", "last_days", "range", "any"] = "days_ago"
    """One day, every day since that one, the days between two dates, or all."""
    days_ago: int = Field(1, ge=0, le=3_660)
    """In the project's time zone. 0 is today."""
    date_from: Day | None = None
    date_to: Day | None = None
    status: Literal["emitted", "paid", "unpaid", "voided"] = "emitted"
    customer: Literal["subscriber"] | None = None
    """Only the invoices whose customer has the subscriber's email or phone."""
    limit: int = Field(50, ge=1, le=100)
    next_page: bool = False
    """In a loop, go on after the invoices that the run last read under this output_key."""
    output_key: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=100)] = (
        "invoices"
    )
    """The results are under zauru and this name."""

    @model_validator(mode="after")
    def _has_its_dates(self) -> Self:
        first, last = self.date_from, self.date_to
        if self.date_mode == "range" and not (first and last and first <= last):
            raise ValueError("A range needs date_from, and a date_to that is not before it.")
        return self

    def outputs(self) -> Iterable[str]:
        return [path.format(output_key=self.output_key) for path in self.output_schema]

    def requirements(self) -> Iterable[str]:
        return ["subscriber"] if self.customer else self.input_requirements

    def _dates(self, today: date) -> list[str | None] | None:
        day = str(today - timedelta(days=self.days_ago))
        spans: dict[str, list[str | None]] = {
            "days_ago": [day, day],
            "last_days": [day, str(today)],
            "range": [self.date_from, self.date_to],
        }
        return spans.get(self.date_mode)

    def _today(self, turn: Turn, earlier: Json | None) -> date:
        """A retry and a further page go on with the day on which the reading began."""
        if begun := turn.run.memo or earlier:
            return date.fromisoformat(begun["as_of"])
        return turn.world.now.astimezone(ZoneInfo(turn.world.project.timezone or "UTC")).date()

    def run(self, turn: Turn) -> Outcome:
        earlier = turn.context.get("zauru", {}).get(self.output_key) if self.next_page else None
        today = self._today(turn, earlier)
        turn.run.memo = {"as_of": str(today)}
        query: Json = {"dates": self._dates(today), "status": self.status, "limit": self.limit}
        if self.customer:
            query["customer"] = {name: turn.subscriber[name] for name in ("email", "phone")}
            if not any(query["customer"].values()):
                return self._keep(turn, {})
        if earlier:
            if not earlier["has_more"]:
                return self._keep(turn, {})
            query["before"] = earlier["items"][-1]["id"]
        read = self.draft(turn, query)
        read.awaited, read.lifetime = turn.run.sequence, _LIFETIME
        turn.effects.append(read)
        return Wait(memo=turn.run.memo)

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "delivery":
            return Ignore()
        if signal.data["status"] != "sent":
            raise ActionFailed(f"The invoices could not be read. {signal.data['reason']}")
        return self._keep(turn, signal.data)

    def _keep(self, turn: Turn, found: Json) -> Outcome:
        summary = _summary(found.get("invoices", []))
        turn.note = {"count": summary["count"], "has_more": found.get("has_more", False)}
        turn.write({self.output_key: summary | turn.note | {"as_of": str(self._today(turn, None))}})
        return None

    def assume(self, turn: Turn, given: Given) -> Signal:
        return Signal("delivery", data={"invoices": given.response or []})
