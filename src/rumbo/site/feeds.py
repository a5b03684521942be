"""The incident feeds of the providers that the operator has chosen."""

import asyncio
from datetime import timedelta
from typing import Any, Literal

import orjson
from pydantic import BaseModel
from yarl import URL

from rumbo.db.runtime import Runtime, Tx
from rumbo.hosting.platform import Platform, StatusFeed, load_platform
from rumbo.projects.system import system_alone
from rumbo.providers.network import Network, Unreachable
from rumbo.work.sweep import every

State = Literal["operational", "degraded", "outage", "unknown"]

# A reading that is older says nothing about now.
_FRESH = timedelta(minutes=10)


class Reading(BaseModel):
    name: str
    state: State = "unknown"
    incidents: list[str] = []


def _statuspage(feed: Any, _product: str | None) -> tuple[State, list[str]]:
    states: dict[str, State] = {"none": "operational", "major": "outage", "critical": "outage"}
    incidents = feed.get("incidents") or []
    names = [
        one["name"] for one in incidents if one.get("status") not in ("resolved", "postmortem")
    ]
    return states.get(feed["status"]["indicator"], "degraded"), names


def _google(feed: Any, product: str | None) -> tuple[State, list[str]]:
    if not isinstance(feed, list):
        raise TypeError
    current = [
        one
        for one in feed
        if not one.get("end")
        and (not product or any(product in p["title"] for p in one["affected_products"]))
    ]
    impacts = {one["status_impact"] for one in current} - {"SERVICE_INFORMATION"}
    state: State = (
        "outage" if "SERVICE_OUTAGE" in impacts else "degraded" if impacts else "operational"
    )
    return state, [one["external_desc"] for one in current]


def _meta(feed: Any, product: str | None) -> tuple[State, list[str]]:
    services = [s for org in feed if product in (None, org["id"]) for s in org["services"]]
    troubled = [
        s for s in services if "disruption" in s["status"] and "resolved" not in s["status"].lower()
    ]
    state: State = "degraded" if troubled else "operational" if services else "unknown"
    if any(service["status"].startswith("High") for service in troubled):
        state = "outage"
    return state, [f"{service['name']}: {service['status']}" for service in troubled]


_FORMATS = {"statuspage": _statuspage, "google": _google, "meta": _meta}


async def _read(network: Network, feed: StatusFeed) -> Reading:
    try:
        answer = await network.request("GET", URL(feed.url), {}, seconds=10, keep=10_000_000)
        if answer.status == 200:
            state, incidents = _FORMATS[feed.format](orjson.loads(answer.body), feed.product)
            return Reading(name=feed.name, state=state, incidents=[i[:300] for i in incidents[:10]])
    except (Unreachable, ValueError, LookupError, TypeError, AttributeError):
        pass
    return Reading(name=feed.name)


@every(120)
async def read_feeds(runtime: Runtime) -> None:
    async with system_alone(runtime) as system:
        feeds = (await load_platform(system)).status_feeds
    if system and feeds:
        readings = await asyncio.gather(*(_read(runtime.network, feed) for feed in feeds))
        async with runtime.transaction(system.project.id) as tx:
            await tx.execute(
                "INSERT INTO feed_readings (readings, read_at) VALUES ($1, now())"
                " ON CONFLICT (project_id) DO UPDATE SET readings = $1, read_at = now()",
                {reading.name: reading.model_dump() for reading in readings},
            )


async def latest_readings(system: Tx | None, platform: Platform) -> list[Reading]:
    query = "SELECT readings FROM feed_readings WHERE read_at > now() - $1::interval"
    stored = (system and await system.fetchval(query, _FRESH)) or {}
    return [Reading(**stored.get(feed.name, {"name": feed.name})) for feed in platform.status_feeds]
