"""How well the installation delivers. It shows shares and delays, never a count or a tenant."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel

from rumbo.db.runtime import Runtime
from rumbo.delivery.totals import DELAY_STEPS
from rumbo.hosting.platform import load_platform
from rumbo.projects.system import system_alone
from rumbo.site.content import load_articles
from rumbo.site.feeds import Reading, State, latest_readings
from rumbo.site.pages import Site

_DAYS = 30
_KEPT_FOR = timedelta(seconds=30)
# Others, such as outside reads, would tell which services a tenant uses.
_CHANNELS = ("email", "push", "sms", "whatsapp", "webhook")


class Day(BaseModel):
    date: date
    state: State = "unknown"
    success_percent: float | None = None
    half_within_seconds: int | None = None
    """Half of the messages left within this long. Null if it took longer than an hour."""


class Channel(BaseModel):
    name: str
    state: State
    days: list[Day]


class Status(BaseModel):
    as_of: datetime
    channels: list[Channel]
    providers: list[Reading]


class _Latest:
    status: Status | None = None


def _day(day: date, totals: Counter[str]) -> Day:
    tried = totals["sent"] + totals["failed"]
    if not tried:
        return Day(date=day)
    percent = round(100 * totals["sent"] / tried, 1)
    state: State = "operational" if percent >= 95 else "degraded" if percent >= 50 else "outage"
    median, so_far = None, 0
    for seconds in DELAY_STEPS:
        so_far += totals[f"within {seconds}"]
        if so_far and so_far * 2 >= totals["sent"]:
            median = seconds
            break
    return Day(date=day, state=state, success_percent=percent, half_within_seconds=median)


async def measure_status(runtime: Runtime) -> Status:
    now = datetime.now(UTC)
    days = [now.date() - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    totals: dict[str, dict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    async with runtime.across_projects() as db:
        for channel, day, measure, amount in await db.fetch(
            """
            SELECT channel, quarter::date, measure, sum(amount)::bigint FROM delivery_totals
            WHERE quarter >= $1::date AND channel = ANY($2)
              AND project_id IN (SELECT id FROM projects WHERE NOT is_test)
            GROUP BY 1, 2, 3
            """,
            *(days[0], _CHANNELS),
        ):
            totals[channel][day][measure] = amount
    channels = []
    for name in filter(totals.__contains__, _CHANNELS):
        history = [_day(day, totals[name][day]) for day in days]
        channels.append(Channel(name=name, state=history[-1].state, days=history))
    async with system_alone(runtime) as system:
        providers = await latest_readings(system, await load_platform(system))
    status = runtime.shared(_Latest).status = Status(
        as_of=now, channels=channels, providers=providers
    )
    return status


async def load_status(runtime: Runtime) -> Status:
    """Anyone may ask, so the sums are not done for each visit."""
    status = runtime.shared(_Latest).status
    if status is None or datetime.now(UTC) - status.as_of > _KEPT_FOR:
        return await measure_status(runtime)
    return status


def status_page(site: Site, status: Status) -> str:
    about = {"@type": "WebPage"}
    return site.render("status", "/status", "Status", about, status=status.model_dump(mode="json"))


async def status_files(runtime: Runtime) -> dict[str, str]:
    status = await measure_status(runtime)
    async with system_alone(runtime) as system:
        platform, articles = await load_platform(system), await load_articles(system)
    site = Site(runtime.public_url, platform, articles)
    return {"index.html": status_page(site, status), "status.json": status.model_dump_json()}
