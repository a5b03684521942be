"""The incident feeds of the providers that the operator has chosen."""

import asyncio
from collections.abc import Collection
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
_STATUSPAGE: dict[str, State] = {
    "none": "operational",
    "operational": "operational",
    "minor": "degraded",
    "maintenance": "degraded",
    "under_maintenance": "degraded",
    "degraded_performance": "degraded",
    "partial_outage": "degraded",
    "major": "outage",
    "critical": "outage",
    "major_outage": "outage",
}
_META: dict[str, State] = {
    "no known issues": "operational",
    "low disruptions": "degraded",
    "medium disruptions": "degraded",
    "high disruptions": "outage",
}


class Reading(BaseModel):
    name: str
    state: State = "unknown"
    incidents: list[str] = []


def _worst(states: Collection[State]) -> State:
    """Words that are not understood never pass for good news."""
    order: tuple[State, ...] = ("outage", "degraded", "unknown", "operational")
    return next((state for state in order if state in states), "unknown")


def _statuspage(feed: Any, _product: str | None) -> tuple[State, list[str]]:
    """Services that only imitate this format leave out keys, so each part stands by itself."""
    current = [
        one
        for one in feed.get("incidents") or []
        if one.get("status") not in ("resolved", "postmortem")
    ]
    if indicator := (feed.get("status") or {}).get("indicator"):
        words = [indicator]
    else:
        words = [one.get("status") for one in feed.get("components") or []]
        words += [one.get("impact") for one in current]
    state = _worst([_STATUSPAGE.get(word, "unknown") for word in words])
    return state, [one["name"] for one in current if one.get("name")]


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
    said = [(one["name"], one["status"], _meta_state(one["status"])) for one in services]
    troubles = [f"{name}: {text}" for name, text, state in said if state != "operational"]
    return _worst([state for *_, state in said]), troubles


def _meta_state(text: str) -> State:
    return "operational" if "resolved" in text.lower() else _META.get(text.lower(), "unknown")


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
