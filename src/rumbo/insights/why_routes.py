"""Why one person did not enter a workflow, what happened to them in it, and what comes next."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import orjson

from rumbo.audience.subscribers import find_subscribers, load_subscribers
from rumbo.db.runtime import Row, Tx
from rumbo.engine.filters import Evidence
from rumbo.engine.model import StepId, find
from rumbo.engine.program import Program, paths_in
from rumbo.engine.run import ENDED, Status
from rumbo.errors import NotFound
from rumbo.insights.wording import Finding, findings, label, local_time, tell
from rumbo.runs.execution_routes import Reading
from rumbo.web.paging import Answer, Id
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow
from rumbo.workflows.versions import load_version

router = api_router("Runs")

_MOST_SHOWN = 20
_REFUSALS = {
    "conditions": "the trigger's conditions did not hold",
    "once": "this workflow takes each person only once",
    "not_while_inside": "an earlier run of theirs had not ended",
    "cooldown": "too little time had passed since their previous run",
    "restart": "a later entry at the same moment took its place",
    "depth": "too many workflows had started one another in a chain",
}
_LOSSES = {"skipped": "was skipped", "dead": "failed", "bounced": "bounced"}


class Line(Answer):
    at: datetime | None = None
    step: str | None = None
    text: str
    findings: list[Finding] = []


class Story(Answer):
    run_id: Id
    status: Status
    entered_at: datetime
    lines: list[Line]
    next: Line | None
    """What happens next, and when. Null once it has ended."""


class Why(Answer):
    summary: Line
    """Its findings name the messages of the latest run that did not reach them."""
    runs: list[Story]
    """Newest first, at most 20."""
    refusals: list[Line]
    """The times that the person was turned away. Newest first, at most 20."""


@router.get("/workflows/{key}/why")
async def explain_person(tx: Reading, key: str, subscriber: str) -> Why:
    """In plain words, with the values that each condition saw."""
    workflow = await find_workflow(tx, key)
    if not (ids := list((await find_subscribers(tx, [subscriber])).values())):
        raise NotFound(f"There is no subscriber '{subscriber}'.")
    person = (await load_subscribers(tx, ids))[ids[0]]
    zone = ZoneInfo(person["timezone"] or tx.project.timezone or "UTC")
    latest = f"WHERE subscriber_id = $1 AND workflow_id = $2 ORDER BY id DESC LIMIT {_MOST_SHOWN}"
    runs = await tx.fetch(f"SELECT * FROM runs {latest}", ids[0], workflow["id"])
    refused = await tx.fetch(f"SELECT * FROM refused_entries {latest}", ids[0], workflow["id"])
    stories = [await _story(tx, run, zone) for run in runs]
    refusals = [await _refusal(tx, row) for row in refused]
    if live := next((story.next for story in stories if story.next), None):
        summary = live
    elif refused and (not runs or refused[0]["created_at"] > runs[0]["created_at"]):
        summary = refusals[0]
    elif stories:
        summary = stories[0].lines[-1]
    else:
        summary = await _never_came(tx, workflow, ids[0], zone)
    if runs:
        summary = Line(**dict(summary) | {"findings": summary.findings + await _lost(tx, runs[0])})
    return Why(summary=summary, runs=stories, refusals=refusals)


async def _lost(tx: Tx, run: Row) -> list[Finding]:
    """From the outbox, as a bounce comes after the run has heard that its message was sent."""
    rows = await tx.fetch(
        "SELECT channel, status, reason FROM deliveries WHERE subscriber_id = $1 AND run_id = $2"
        f" AND status = ANY($3) GROUP BY 1, 2, 3 ORDER BY min(id) LIMIT {_MOST_SHOWN}",
        *(run["subscriber_id"], run["id"], list(_LOSSES)),
    )
    texts = (f"A message by {by} {_LOSSES[status]}. {reason or ''}" for by, status, reason in rows)
    return [Finding(held=False, text=text.strip()) for text in texts]


async def _refusal(tx: Tx, row: Row) -> Line:
    conditions = (await load_version(tx, row["version_id"])).program.trigger.conditions
    return Line(
        at=row["created_at"],
        text=f"They did not enter, because {_REFUSALS.get(row['reason'], row['reason'])}.",
        findings=findings(conditions, row["evidence"]),
    )


async def _story(tx: Tx, run: Row, zone: ZoneInfo) -> Story:
    lines: list[Line] = []
    outcome = None
    for at, version_id, entries in map(orjson.loads, run["trail"].split("\n")[:-1]):
        program = (await load_version(tx, version_id)).program
        for index, outcome, detail in entries:
            node = program.nodes[index]
            if told := tell(program, node, outcome, detail, zone):
                when = datetime.fromtimestamp(at, UTC)
                lines.append(Line(at=when, step=node.step, text=told[0], findings=told[1]))
    if outcome == "waiting" and run["wake_at"]:
        # The wait that has not ended is told as what comes next.
        del lines[-1:]
    return Story(
        run_id=run["id"],
        status=run["status"],
        entered_at=run["created_at"],
        lines=lines,
        next=None if run["status"] in ENDED else await _next(tx, run, zone),
    )


async def _next(tx: Tx, run: Row, zone: ZoneInfo) -> Line:
    program = (await load_version(tx, run["version_id"])).program
    node, at = program.nodes[run["node"]], None
    state = await tx.fetchval("SELECT state FROM executions WHERE id = $1", run["execution_id"])
    message = await tx.fetchrow(
        "SELECT due_at, reason FROM deliveries WHERE subscriber_id = $1 AND run_id = $2"
        " AND awaited = $3 AND status IN ('pending', 'failed') LIMIT 1",
        *(run["subscriber_id"], run["id"], run["sequence"]),
    )
    if run["status"] == "paused_error":
        text = f"It is stuck until an operator retries or skips this action. {run['error']}"
    elif run["paused"] or state == "paused":
        text = f"The {'run' if run['paused'] else 'execution'} is paused until someone resumes it."
    elif run["status"] == "running":
        text = f"It is about to do: {label(node)}."
    elif message:
        at = message["due_at"] and max(message["due_at"], tx.now)
        text = f"{label(node)}: the message is due to leave on {local_time(at or tx.now, zone)}."
        text += f" {message['reason']}" if message["reason"] else ""
    else:
        at = run["wake_at"]
        text = _waiting(program, run["node"], at and local_time(at, zone))
    return Line(at=at, step=node.step, text=text)


def _waiting(program: Program, index: int, until: str | None) -> str:
    node = program.nodes[index]
    then = "the run ends" if node.is_last else f"comes: {label(program.nodes[index + 1])}"
    awaited = node.action.assumes
    if awaited is None:
        return f"It is waiting{f' until {until}' if until else ''}. Then {then}."
    events = [f"the event '{name}'" for name in node.action.events()]
    text = f"It is waiting for {events[0] if events else f'a {awaited}'}. Then {then}."
    if until:
        steps = [step for field, step in find(node.action, StepId) if "timeout" in field]
        otherwise = f"it goes to '{steps[0]}'" if steps else "the run ends"
        text += f" If none has come by {until}, {otherwise}."
    return text


async def _never_came(tx: Tx, workflow: Row, subscriber_id: int, zone: ZoneInfo) -> Line:
    if workflow["version_id"] is None:
        return Line(text="They have not entered, because the workflow has not been published.")
    trigger = (await load_version(tx, workflow["version_id"])).program.trigger
    name = trigger.listens_to()
    if trigger.trigger_type == "event":
        cause = await _about_the_event(tx, workflow, subscriber_id, zone)
    elif name is None:
        cause = "they were not in the audience of any start"
    else:
        cause = f"its trigger ({trigger.label}: {name}) has not fired for them"
    text = f"They have not entered, because {cause}."
    if not workflow["enabled"]:
        text += " The workflow is switched off."
    paths = {path for _, path in paths_in(trigger.conditions)}
    evidence: Evidence = []
    if paths and all(path[0] == "subscriber" for path in paths):
        person = (await load_subscribers(tx, [subscriber_id], paths))[subscriber_id]
        holds = trigger.conditions.holds({"subscriber": person}, tx.now, evidence)
        text += f" The trigger's conditions {'hold' if holds else 'do not hold'} for them now."
    return Line(text=text, findings=findings(trigger.conditions, evidence))


async def _about_the_event(tx: Tx, workflow: Row, subscriber_id: int, zone: ZoneInfo) -> str:
    name = workflow["listens_to"]
    last, published = await tx.one(
        "such workflow",
        "SELECT (SELECT max(occurred_at) FROM events WHERE subscriber_id = $1 AND name = $2),"
        " published_at FROM workflow_versions WHERE id = $3",
        *(subscriber_id, name, workflow["version_id"]),
    )
    if last is None:
        return f"the event '{name}' has never been reported for them"
    happened = f"their last '{name}' was on {local_time(last, zone)}"
    if last < published:
        return f"{happened}, before this version was published"
    return f"{happened}, and it was reported as history or while the workflow was switched off"
