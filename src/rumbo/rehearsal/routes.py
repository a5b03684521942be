from collections import Counter, defaultdict
from datetime import date, datetime
from typing import Annotated, Any, Literal, get_args

from rumbo.broadcasts.documents import refuse_unsendable
from rumbo.db.runtime import Row, Tx
from rumbo.engine.given import Assumable
from rumbo.engine.program import Program
from rumbo.engine.run import Status
from rumbo.rehearsal.plans import BroadcastToRehearse, RehearsalPlan, assumable
from rumbo.rehearsal.rehearsals import (
    EXAMPLES,
    counts_of,
    discard_rehearsals,
    progress_of,
    start_rehearsal,
)
from rumbo.rehearsal.rehearser import Fact, compiled
from rumbo.runs.execution_routes import Counts, StepCounts
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_problems, find_workflow, save_draft

router = api_router("Rehearsals")

Rehearsing = Annotated[
    Tx, requires(permission("workflows:rehearse", "Rehearse workflows over real people", "editor"))
]


class Place(Answer):
    step: str
    action: int
    action_type: str


class DayOfMessages(Answer):
    day: date
    """In the project's zone."""
    channel: str
    count: int


class Setback(Place):
    kind: Literal["skipped", "failed"]
    reason: str
    count: int
    examples: list[str]
    """The external ids of a few of them."""


class SampleMessage(Place):
    subscriber: str | None
    channel: str
    address: str | None
    at: datetime
    message: dict[str, Any]


class OpenQuestion(Place):
    kind: Assumable
    config: dict[str, Any]


class Rehearsal(Answer):
    id: Id
    workflow: str
    version: int | None
    """Null for a draft."""
    document: dict[str, Any]
    """What was rehearsed. The draft may have changed since."""
    status: Literal["running", "completed", "failed"]
    error: str | None
    progress: float
    """From 0 to 1. The counts are of those who are done so far."""
    people: int
    refused: dict[str, int]
    """By reason, those whom the trigger's conditions or the re-entry rule would turn away."""
    steps: dict[str, int]
    """How many reach each step. A loop counts each visit."""
    step_counts: dict[str, StepCounts]
    """As an execution's `steps` would end up."""
    runs: dict[Status, int]
    messages: list[DayOfMessages]
    setbacks: list[Setback]
    samples: list[SampleMessage]
    assumable: list[OpenQuestion]
    """The actions about which `assumptions` can be made."""
    created_at: datetime


@router.post("/workflows/{key}/rehearsals", status_code=201)
async def rehearse_workflow(
    tx: Rehearsing, key: str, plan: RehearsalPlan | None = None
) -> Rehearsal:
    """Runs the draft, or a version, over the audience. It sends nothing and changes nothing."""
    id = await start_rehearsal(tx, await find_workflow(tx, key), plan or RehearsalPlan())
    return await get_rehearsal(tx, id)


@router.post("/broadcasts/rehearsals", status_code=201)
async def rehearse_broadcast(tx: Rehearsing, broadcast: BroadcastToRehearse) -> Rehearsal:
    """Who would get it, and who would be skipped, if it were sent now."""
    document = broadcast.document("Broadcast", broadcast.message)
    refuse_unsendable(await find_problems(tx, document))
    carrier = await save_draft(tx, "(rehearsed broadcast)", document)
    plan = RehearsalPlan(audience=broadcast.audience, data=broadcast.data)
    return await get_rehearsal(tx, await start_rehearsal(tx, carrier, plan))


@router.get("/rehearsals/{id}")
async def get_rehearsal(tx: Rehearsing, id: Id) -> Rehearsal:
    row = await tx.one(
        "such rehearsal",
        "SELECT r.*, w.key AS workflow FROM rehearsals r"
        " JOIN workflows w ON w.id = r.workflow_id WHERE r.id = $1",
        id,
    )
    chores = await tx.fetch("SELECT * FROM chores WHERE id = ANY($1)", row["chores"])
    examples = await tx.fetch(
        "SELECT e.*, (SELECT external_id FROM subscribers WHERE id = e.subscriber_id) AS subscriber"
        " FROM rehearsal_examples e WHERE rehearsal_id = $1 ORDER BY node, subscriber_id",
        id,
    )
    program, states = compiled(row), [chore["state"] for chore in chores]
    counts, statuses = counts_of(states), {chore["status"] for chore in chores}
    steps = _step_counts(program, counts)
    return Rehearsal(
        **row,
        status=next((s for s in ("failed", "running") if s in statuses), "completed"),
        error=next((chore["error"] for chore in chores if chore["error"]), None),
        progress=sum(map(progress_of, states)) / max(len(states), 1),
        people=sum(state["people"] for state in states),
        refused={fact[1]: n for fact, n in counts.items() if fact[0] == "refused"},
        steps={name: step.entered for name, step in steps.items()},
        step_counts=steps,
        runs={s: sum(step.runs[s] for step in steps.values()) for s in get_args(Status)},
        messages=_days(counts),
        setbacks=_setbacks(program, counts, examples),
        samples=_samples(program, examples),
        assumable=[_question(program, node, kind) for node, kind in assumable(program).items()],
    )


@router.delete("/rehearsals/{id}", status_code=204)
async def discard_rehearsal(tx: Rehearsing, id: Id) -> None:
    """Stops it, if it is running."""
    await tx.one("such rehearsal", "SELECT FROM rehearsals WHERE id = $1", id)
    await discard_rehearsals(tx, [id])


def _place(program: Program, index: int) -> dict[str, Any]:
    node = program.nodes[index]
    return {"step": node.step, "action": node.position, "action_type": node.action.action_type}


def _step_counts(program: Program, counts: Counter[Fact]) -> dict[str, StepCounts]:
    steps: dict[str, StepCounts] = defaultdict(StepCounts)
    for index, node in enumerate(program.nodes):
        runs = {status: counts["rest", index, status] for status in get_args(Status)}
        step = steps[node.step]
        step.actions.append(Counts(entered=counts["entered", index], runs=runs))
        step.entered = step.actions[0].entered
        step.runs = {status: step.runs[status] + amount for status, amount in runs.items()}
    return steps


def _days(counts: Counter[Fact]) -> list[DayOfMessages]:
    days: Counter[Fact] = Counter()
    for fact, amount in counts.items():
        if fact[0] == "sent":
            days[fact[2:]] += amount
    return [DayOfMessages(day=d, channel=c, count=n) for (d, c), n in sorted(days.items())]


def _setbacks(program: Program, counts: Counter[Fact], examples: list[Row]) -> list[Setback]:
    names = defaultdict(list)
    for row in examples:
        if row["subscriber"]:
            names[row["node"], row["reason"]].append(row["subscriber"])
    return [
        Setback(
            **_place(program, fact[1]),
            kind=fact[0],
            reason=fact[2],
            count=amount,
            examples=names[fact[1:]][:EXAMPLES],
        )
        for fact, amount in counts.most_common()
        if fact[0] in ("skipped", "failed")
    ]


def _samples(program: Program, examples: list[Row]) -> list[SampleMessage]:
    by_node = defaultdict(list)
    for row in examples:
        if row["message"]:
            place = _place(program, row["node"])
            sample = SampleMessage(**place, **row["message"], subscriber=row["subscriber"])
            by_node[row["node"]].append(sample)
    return [sample for samples in by_node.values() for sample in samples[:EXAMPLES]]


def _question(program: Program, node: int, kind: str) -> OpenQuestion:
    config = program.nodes[node].action.model_dump(mode="json", exclude_none=True)
    return OpenQuestion(**_place(program, node), kind=kind, config=config)
