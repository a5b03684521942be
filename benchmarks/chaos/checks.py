"""What must hold once the faults are over. Each check returns its figures."""

from collections import Counter

# The promise itself, which must not follow the code that keeps it.
MOST_REPEATS_PER_WORKER = 50

_DRIFT = """
SELECT execution_id, node, measure, sum(amount) FROM (
    SELECT execution_id, node, measure, amount FROM run_counts
    WHERE measure NOT IN ('entered', 'refused')
    UNION ALL SELECT execution_id, node, status, -count(*) FROM runs GROUP BY 1, 2, 3
) both_sides GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
"""
_OF_PEOPLE = "JOIN subscribers s ON s.id = subscriber_id"


def _same(found, expected, what):
    found, expected = Counter(found), Counter(expected)
    missing, extra = list(expected - found), list(found - expected)
    assert found == expected, (
        f"{what}: {len(missing)} missing {missing[:5]}, {len(extra)} too many {extra[:5]}"
    )


async def check_counts_match_rows(db):
    """Holds at any moment, so it is checked after each fault too."""
    drift = await db.rows(_DRIFT)
    assert not drift, f"The counts differ from the runs: {drift}"


async def check_requests_and_runs(run, everyone):
    runs = await run.db.rows(f"SELECT external_id, status FROM runs {_OF_PEOPLE}")
    _same(map(tuple, runs), ((name, "completed") for name in everyone), "Completed runs")
    tags = await run.db.rows(
        f"SELECT external_id, tag FROM subscriber_tags {_OF_PEOPLE} WHERE tag <> 'review'"
    )
    _same(map(tuple, tags), run.customer.decisions.items(), "Decisions that took effect")
    return {
        "requests_accepted": run.customer.accepted,
        "requests_tried_again": run.customer.repeated,
        "runs_completed": len(runs),
        "decisions": len(tags),
    }


async def check_graph(run, everyone):
    await check_counts_match_rows(run.db)
    entered, resting = Counter(), Counter()
    for execution in await run.api.items("/executions"):
        for name, counts in (await run.api.get(f"/executions/{execution['id']}"))["steps"].items():
            entered[name] += counts["entered"]
            resting.update({(name, status): n for status, n in counts["runs"].items()})
    decided = Counter(run.customer.decisions.values())
    tasks = await run.db.value("SELECT count(*) FROM tasks")
    expected = {"welcome": len(everyone), "ask": tasks, **decided, "bye": len(everyone)}
    _same(entered, expected, "Entries on the graph")
    _same(resting, {("bye", "completed"): len(everyone)}, "Runs on the graph")
    return {}


async def check_none_lost(run, everyone):
    for provider in run.providers:
        _same(provider.taken.keys(), everyone, f"People whom {type(provider).__name__} heard of")
    statuses = dict(await run.db.rows("SELECT status, count(*) FROM deliveries GROUP BY 1"))
    assert statuses == {"sent": 3 * len(everyone)}, statuses
    return {"messages_sent": statuses["sent"], "messages_lost": 0}


async def check_repeats(run, everyone):
    _same((n for n, ids in run.resend.taken.items() for _ in ids), everyone, "Emails at Resend")
    _same((n for n, ids in run.hooks.taken.items() for _ in set(ids)), everyone, "Webhook ids")

    repeated = {name: ports for name, ports in run.mail.taken.items() if len(ports) > 1}
    victims, by_victim, after_resets, others = run.faults.victims, Counter(), 0, 0
    for name, ports in repeated.items():
        was_reset = run.mail.moods.struck.get(name) == "reset"
        after_resets += was_reset
        extra = len(ports) - 1 - was_reset
        blamed = [n for n, own in enumerate(victims) if own.intersection(ports)][:extra]
        by_victim.update(blamed)
        others += extra - len(blamed)
    most = max(by_victim.values(), default=0)
    assert most <= MOST_REPEATS_PER_WORKER, f"One worker's fault repeated {most} emails."
    # What is left can only come of a database crash, which touches every worker.
    allowed = MOST_REPEATS_PER_WORKER * run.plan.workers * run.faults.crashes
    assert others <= allowed, f"{others} emails were repeated with no worker at fault."

    twice = [name for name, ids in run.hooks.taken.items() if len(ids) > 1]
    for connector, names in (("smtp", repeated), ("hooks", twice)):
        for name in names:
            history = await run.api.items("/deliveries", subscriber=name)
            [delivery] = [one for one in history if one["connector"] == connector]
            assert delivery["may_have_repeated"], f"An unmarked repeat: {delivery}"
    return {
        "took_effect_twice_at_resend_or_webhooks": 0,
        "webhooks_repeated_under_their_id": len(twice),
        "smtp_repeats_by_worker_struck": [by_victim[n] for n in range(len(victims))],
        "smtp_repeats_after_resets": after_resets,
        "smtp_repeats_after_database_crashes": others,
        "marked": await run.db.value("SELECT count(*) FROM deliveries WHERE may_have_repeated"),
    }


CHECKS = (check_requests_and_runs, check_graph, check_none_lost, check_repeats)
