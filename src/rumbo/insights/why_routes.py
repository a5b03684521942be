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
from rumbo.insights.wording import Finding, Language, Voice, findings, tell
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
_LOSSES = {
    "skipped": "A message by {} was skipped. {}",
    "dead": "A message by {} failed. {}",
    "bounced": "A message by {} bounced. {}",
}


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
async def explain_person(tx: Reading, key: str, subscriber: str, language: Language = "en") -> Why:
    """In plain words, with the values that each condition saw."""
    workflow = await find_workflow(tx, key)
    if not (ids := list((await find_subscribers(tx, [subscriber])).values())):
        raise NotFound(f"There is no subscriber '{subscriber}'.")
    person = (await load_subscribers(tx, ids))[ids[0]]
    voice = Voice(language, ZoneInfo(person["timezone"] or tx.project.timezone or "UTC"))
    latest = f"WHERE subscriber_id = $1 AND workflow_id = $2 ORDER BY id DESC LIMIT {_MOST_SHOWN}"
    runs = await tx.fetch(f"SELECT * FROM runs {latest}", ids[0], workflow["id"])
    refused = await tx.fetch(f"SELECT * FROM refused_entries {latest}", ids[0], workflow["id"])
    stories = [await _story(tx, run, voice) for run in runs]
    refusals = [await _refusal(tx, row, voice) for row in refused]
    if live := next((story.next for story in stories if story.next), None):
        summary = live
    elif refused and (not runs or refused[0]["created_at"] > runs[0]["created_at"]):
        summary = refusals[0]
    elif stories:
        summary = stories[0].lines[-1]
    else:
        summary = await _never_came(tx, workflow, ids[0], voice)
    if runs:
        lost = await _lost(tx, runs[0], voice)
        summary = Line(**dict(summary) | {"findings": summary.findings + lost})
    return Why(summary=summary, runs=stories, refusals=refusals)


async def _lost(tx: Tx, run: Row, voice: Voice) -> list[Finding]:
    """From the outbox, as a bounce comes after the run has heard that its message was sent."""
    rows = await tx.fetch(
        "SELECT channel, status, reason FROM deliveries WHERE subscriber_id = $1 AND run_id = $2"
        f" AND status = ANY($3) GROUP BY 1, 2, 3 ORDER BY min(id) LIMIT {_MOST_SHOWN}",
        *(run["subscriber_id"], run["id"], list(_LOSSES)),
    )
    texts = (voice.say(_LOSSES[status], voice.say(by), reason or "") for by, status, reason in rows)
    return [Finding(held=False, text=text.strip()) for text in texts]


async def _refusal(tx: Tx, row: Row, voice: Voice) -> Line:
    conditions = (await load_version(tx, row["version_id"])).program.trigger.conditions
    cause = voice.say(_REFUSALS.get(row["reason"], row["reason"]))
    return Line(
        at=row["created_at"],
        text=voice.say("They did not enter, because {}.", cause),
        findings=findings(voice, conditions, row["evidence"]),
    )


async def _story(tx: Tx, run: Row, voice: Voice) -> Story:
    lines: list[Line] = []
    outcome = None
    for at, version_id, entries in map(orjson.loads, run["trail"].split("\n")[:-1]):
        program = (await load_version(tx, version_id)).program
        for index, outcome, detail in entries:
            node = program.nodes[index]
            if told := tell(voice, program, node, outcome, detail):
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
        next=None if run["status"] in ENDED else await _next(tx, run, voice),
    )


async def _next(tx: Tx, run: Row, voice: Voice) -> Line:
    program = (await load_version(tx, run["version_id"])).program
    node, at = program.nodes[run["node"]], None
    state = await tx.fetchval("SELECT state FROM executions WHERE id = $1", run["execution_id"])
    message = await tx.fetchrow(
        "SELECT due_at, reason FROM deliveries WHERE subscriber_id = $1 AND run_id = $2"
        " AND awaited = $3 AND status IN ('pending', 'failed') LIMIT 1",
        *(run["subscriber_id"], run["id"], run["sequence"]),
    )
    if run["status"] == "paused_error":
        text = voice.say(
            "It is stuck until an operator retries or skips this action. {}", run["error"]
        )
    elif run["paused"]:
        text = voice.say("The run is paused until someone resumes it.")
    elif state == "paused":
        text = voice.say("The execution is paused until someone resumes it.")
    elif run["status"] == "running":
        text = voice.say("It is about to do: {}.", voice.label(node))
    elif message:
        at = message["due_at"] and max(message["due_at"], tx.now)
        when = voice.time(at or tx.now)
        text = voice.say("{}: the message is due to leave on {}.", voice.label(node), when)
        text += f" {message['reason']}" if message["reason"] else ""
    else:
        at = run["wake_at"]
        text = _waiting(voice, program, run["node"], at and voice.time(at))
    return Line(at=at, step=node.step, text=text)


def _waiting(voice: Voice, program: Program, index: int, until: str | None) -> str:
    say, node = voice.say, program.nodes[index]
    ends = say("the run ends")
    then = ends if node.is_last else say("comes: {}", voice.label(program.nodes[index + 1]))
    awaited = node.action.assumes
    if awaited is None and until:
        return say("It is waiting until {}. Then {}.", until, then)
    if awaited is None:
        return say("It is waiting. Then {}.", then)
    events = [say("the event '{}'", name) for name in node.action.events()]
    text = say("It is waiting for {}. Then {}.", events[0] if events else say(f"a {awaited}"), then)
    if until:
        steps = [step for field, step in find(node.action, StepId) if "timeout" in field]
        otherwise = say("it goes to '{}'", steps[0]) if steps else ends
        text += say(" If none has come by {}, {}.", until, otherwise)
    return text


async def _never_came(tx: Tx, workflow: Row, subscriber_id: int, voice: Voice) -> Line:
    if workflow["version_id"] is None:
        return Line(
            text=voice.say("They have not entered, because the workflow has not been published.")
        )
    trigger = (await load_version(tx, workflow["version_id"])).program.trigger
    name = trigger.listens_to()
    if trigger.trigger_type == "event":
        cause = await _about_the_event(tx, workflow, subscriber_id, voice)
    elif name is None:
        cause = voice.say("they were not in the audience of any start")
    else:
        label = voice.name(trigger.label)
        cause = voice.say("its trigger ({}: {}) has not fired for them", label, name)
    text = voice.say("They have not entered, because {}.", cause)
    if not workflow["enabled"]:
        text += voice.say(" The workflow is switched off.")
    paths = {path for _, path in paths_in(trigger.conditions)}
    evidence: Evidence = []
    if paths and all(path[0] == "subscriber" for path in paths):
        person = (await load_subscribers(tx, [subscriber_id], paths))[subscriber_id]
        holds = trigger.conditions.holds({"subscriber": person}, tx.now, evidence)
        text += voice.say(
            " The trigger's conditions hold for them now."
            if holds
            else " The trigger's conditions do not hold for them now."
        )
    return Line(text=text, findings=findings(voice, trigger.conditions, evidence))


async def _about_the_event(tx: Tx, workflow: Row, subscriber_id: int, voice: Voice) -> str:
    name = workflow["listens_to"]
    last, published = await tx.one(
        "such workflow",
        "SELECT (SELECT max(occurred_at) FROM events WHERE subscriber_id = $1 AND name = $2),"
        " published_at FROM workflow_versions WHERE id = $3",
        *(subscriber_id, name, workflow["version_id"]),
    )
    if last is None:
        return voice.say("the event '{}' has never been reported for them", name)
    happened = voice.say("their last '{}' was on {}", name, voice.time(last))
    if last < published:
        return voice.say("{}, before this version was published", happened)
    return voice.say(
        "{}, and it was reported as history or while the workflow was switched off", happened
    )
