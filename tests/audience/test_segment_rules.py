"""Each operator's SQL form gives the same answer as its Python form."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from rumbo.audience.subscribers import load_subscribers
from rumbo.engine.operators import OPERATORS
from rumbo.segments.rules import Rule, RuleQuery

NOW = datetime(2024, 3, 1, tzinfo=UTC)
NUMBERS = [0, 1, -1, 7, 1.0, 1.5, 0.1, 1e22, 2**62, "1", "1.0", "1.50", "-1", "007", "1e3", "1\n"]
TEXTS = [
    *("", " ", "a", "A", "vip", "true", "TRUE", "false", "null", "50%", "a_b", "axb", "a\\b", "{}"),
    *("José", "JOSE", "jose\u0301", "Ñandú", "STRAẞE", "straße", "ΟΔΟΣ", "οδοσ", "ς", "İz", "iz"),
    *("Москва", "МОС", "한글", "ᄒ", "Øre", "ø", "\u212a", "k", "😀", "'; --", "$1"),
]
INSTANTS = [
    *("2024-02-29", "2023-02-29", "1900-02-29", "2000-02-29", "2024-04-31", "2024-13-01"),
    *("2024-03-01T00:00:00Z", "2024-03-01T00:00:00.0000009Z", "2024-02-29T23:59:59.9999999Z"),
    *("2024-02-29 18:00-06", "2024-02-29T05:30+0530", "2024-02-28T24:00", "2024-02-28T23:59:60"),
    *("2024-03-02T00:00+23:00", "0000-01-01", "0001-01-01T00:00:00Z", "9999-12-31T23:00-05:00"),
    *("2024-03-05", "2024-02-23T00:00:00.000Z", "2024-02-01T00:00:00.000Z"),
]
SCALARS = [True, False, *NUMBERS, *TEXTS, *INSTANTS]
PERIODS = [{"duration": 1, "unit": unit} for unit in ("seconds", "days", "weeks")]
FIELDS = [
    *("attributes.x", "attributes.x[0]", "attributes.x.size", "attributes.x.y"),
    *("name", "tags", "tags.size", "events.paid"),
]


def operands(kind, chance):
    if kind == "list":
        return [[], *(chance.sample(SCALARS, size) for size in (1, 2, 5, 20, 40))]
    return {"none": [None], "period": PERIODS}.get(kind, SCALARS)


@pytest.fixture(scope="module")
async def people(runtime, server):
    from tests.support.api import Api

    api, chance = await Api.for_new_project(runtime, server), random.Random(1)
    shapes = [lambda v: v, lambda v: [v, chance.choice(SCALARS)], lambda v: {"y": v, "size": v}]
    values = [shape(value) for value in [*SCALARS, None, [], [[1]]] for shape in shapes]
    batch = [
        {
            "external_id": f"p{n}",
            "name": chance.choice([None, *TEXTS, *INSTANTS, "1.0"]),
            "tags": chance.sample(["vip", "VIP", "1", "1.0", "TRUE"], chance.randrange(3)),
            "attributes": {"x": value},
        }
        for n, value in enumerate(values)
    ]
    await api.post("/subscribers/batch", {"subscribers": batch})
    ages = [timedelta(days=days, microseconds=n) for days in (0, 1, 7, 29) for n in (0, 1, -500)]
    events = [
        {"name": "paid", "subscriber": f"p{n // 2}", "occurred_at": (NOW - age).isoformat()}
        for n, age in enumerate(chance.choices(ages, k=100))
    ]
    await api.post("/events/batch", {"events": events})
    await api.close()
    async with runtime.transaction(api.project.id) as tx:
        ids = await tx.fetchval("SELECT array_agg(id) FROM subscribers")
        return api, await load_subscribers(tx, ids, [("subscriber", "events")])


async def assert_forms_agree(tx, subscribers, rule):
    query = RuleQuery(rule, NOW, 0, max(subscribers))
    select = f"SELECT s.id, {query.holds}, {query.next_review()} FROM {query.source}"
    rows = await query.fetch(tx, select)
    assert len(rows) == len(subscribers)
    for id, *in_sql in rows:
        context = {"subscriber": subscribers[id]}
        in_python = [rule.holds(context, NOW, []), rule.next_review(context, NOW)]
        assert in_sql == in_python, (rule.model_dump(), subscribers[id])


def rules_of(name, chance):
    for field in FIELDS:
        values = operands(OPERATORS[name].operand, chance)
        for value in values if field == "attributes.x" else chance.choices(values, k=8):
            try:
                yield Rule([{"field": f"subscriber.{field}", "operator": name, "value": value}])
            except ValidationError:
                continue


@pytest.mark.parametrize("name", [name for name in OPERATORS if name != "changed"])
async def test_an_operator(people, name):
    api, subscribers = people
    rules = list(rules_of(name, random.Random(name)))
    assert len(rules) > 20
    async with api.runtime.transaction(api.project.id) as tx:
        for rule in rules:
            await assert_forms_agree(tx, subscribers, rule)


async def test_nested_conditions(people):
    (api, subscribers), chance = people, random.Random(2)
    names = ("neq", "contains", "gt", "exists", "within_last", "not_within_last", "older_than")
    leaves = {rule.model_dump_json(): rule for name in names for rule in rules_of(name, chance)}
    conditions = [rule.model_dump()[0] for rule in leaves.values()]
    async with api.runtime.transaction(api.project.id) as tx:
        for _ in range(60):
            a, b, c, d = chance.sample(conditions, 4)
            await assert_forms_agree(tx, subscribers, Rule([a, {"any": [b, {"all": [c, d]}]}]))
