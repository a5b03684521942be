import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from rumbo.delivery.leases import reclaim_leases
from tests.support.api import eventually
from tests.support.documents import email, tag, workflow
from tests.support.resend import resend_error, signed_event
from tests.support.sending import run_for_all, statuses, went_on

HELLO = email("Hola {{ subscriber.name }}")
PERMANENT = {"type": "Permanent", "message": "No such user."}


def everyone(count):
    return sorted(f"p{n}@example.com" for n in range(count))


def requests_of(resend):
    return [(request.headers["Idempotency-Key"], request.body) for request in resend.requests]


def lose_answers(resend, count=1):
    """Resend takes the batch, and its answer is a 500."""
    left = [count]

    async def after(answer):
        left[0] -= 1
        return answer if left[0] < 0 else resend_error(500, "application_error")

    resend.after = after


async def test_emails_go_in_full_batches_within_the_rate_limit(api, resend):
    resend.per_second = 3
    await api.put("/connectors/mail", resend.connector(requests_per_second=2, from_name='Sól, "A"'))
    await api.add_people(450)
    await run_for_all(api, HELLO)
    assert resend.recipients == everyone(450)
    assert sorted(len(request.json) for request in resend.requests) == [50, 100, 100, 100, 100]
    assert (resend.throttled, await went_on(api)) == (0, 450)
    first = resend.emails[0]
    assert first["from"] == '"Sól, \\"A\\"" <hi@example.com>'
    assert first["headers"]["List-Unsubscribe"].strip("<>") in first["text"]


async def test_a_lower_limit_than_configured_loses_nothing_and_costs_no_try(api, resend):
    resend.per_second = 1
    await api.add_people(250)
    await run_for_all(api, HELLO)
    assert resend.recipients == everyone(250)
    assert {delivery["attempts"] for delivery in await api.items("/deliveries")} == {1}


async def test_a_retry_is_the_same_request_though_other_mail_is_due_by_then(api, resend):
    await api.add_people(3)
    lose_answers(resend)
    await run_for_all(api, HELLO)
    await api.put("/subscribers/p0", {"name": "Renamed"})
    [one, *_] = await api.items("/deliveries")
    await api.post("/messages", {"to": "new@example.com", "message": {"subject": "a", "text": "b"}})
    await api.post(f"/deliveries/{one['id']}/retry")
    await api.settle()
    first, *later = requests_of(resend)
    assert first in later and len(later) == 2
    assert resend.recipients == ["new@example.com", *everyone(3)]
    assert await statuses(api) == {"sent": 4}


async def test_the_batch_survives_a_worker_that_dies_before_the_answer(api, resend):
    async def never(_answer):
        await asyncio.Event().wait()

    answering, resend.after = resend.after, never
    await api.add_people(5)
    worker = asyncio.create_task(run_for_all(api, HELLO))
    await eventually(lambda: resend.emails)
    worker.cancel()
    await asyncio.wait([worker])
    resend.after = answering
    await api.sql("UPDATE leases SET expires_at = now()")
    await reclaim_leases(api.runtime)
    await api.settle()
    first, second = requests_of(resend)
    assert first == second
    assert (resend.recipients, await went_on(api)) == (everyone(5), 5)


@pytest.mark.parametrize("had_arrived", [True, False])
async def test_an_opt_out_between_tries_repeats_nobodys_email(api, resend, had_arrived):
    await api.add_people(3)
    if had_arrived:
        lose_answers(resend)
    else:
        resend.refusals.append(resend_error(503, "service_unavailable"))
    await run_for_all(api, HELLO)
    await api.put("/subscribers/p2/consent", {"channel": "email", "subscribed": False})
    await api.advance(minutes=1)
    assert resend.recipients == everyone(3 if had_arrived else 2)
    assert await statuses(api) == {"sent": 2, "skipped": 1}


async def test_a_message_left_out_of_its_batch_is_still_sent_later(api, resend):
    await api.add_people(2)
    resend.refusals.append(resend_error(503, "service_unavailable"))
    await run_for_all(api, HELLO)
    [run] = await api.items("/runs", subscriber="p1")
    await api.post(f"/runs/{run['id']}/pause")
    await api.advance(minutes=1)
    await api.post(f"/runs/{run['id']}/resume")
    await api.settle()
    assert (resend.recipients, await went_on(api)) == (everyone(2), 2)


async def test_one_bad_message_does_not_cost_its_batch(api, resend):
    await api.add_people(4)
    await api.put("/subscribers/p1", {"email": "iñigo@example.com"})
    await api.put("/subscribers/p2", {"name": None})
    await run_for_all(api, HELLO)
    assert resend.recipients == ["p0@example.com", "p3@example.com"]
    for dead in await api.items("/deliveries", status="dead"):
        await api.post(f"/deliveries/{dead['id']}/retry")
    await api.settle()
    assert await statuses(api) == {"sent": 2, "dead": 2}


async def test_an_unverified_domain_holds_the_mail_until_it_is_mended(api, resend):
    await api.put("/connectors/mail", resend.connector(from_address="hi@mail.example.com"))
    await api.add_people(2)
    await run_for_all(api, HELLO)
    assert "not verified" in (await api.get("/connectors/mail"))["error"]
    assert "not verified" in (await api.post("/connectors/mail/test"))["reason"]
    await api.put("/connectors/mail", resend.connector())
    await api.settle()
    assert resend.recipients == everyone(2)
    assert (await api.post("/connectors/mail/test", {"to": "a@example.com"}))["result"] == "sent"


async def test_a_bad_signature_gets_401_and_changes_nothing(api, resend, outsider, new_project):
    await api.add_people(1)
    await run_for_all(api, HELLO)
    [sent] = resend.emails
    good = signed_event("email.bounced", sent, bounce=PERMANENT)
    long_ago = datetime.now(UTC) - timedelta(minutes=6)
    for bad in (
        signed_event("email.bounced", sent, secret="whsec_" + "A" * 32, bounce=PERMANENT),
        signed_event("email.bounced", sent, at=long_ago, bounce=PERMANENT),
        good | {"content": good["content"] + " "},
        good | {"headers": good["headers"] | {"svix-timestamp": "soon"}},
        good | {"headers": {}},
    ):
        assert (await outsider.post(resend.inbound_url, **bad)).status_code == 401
    await api.put("/connectors/mail", resend.connector(webhook_secret=None))
    assert (await outsider.post(resend.inbound_url, **good)).status_code == 401

    other = await new_project()
    theirs = (await other.put("/connectors/mail", resend.connector()))["inbound_url"]
    assert (await outsider.post(theirs, **good)).status_code == 200
    assert (await statuses(api), await api.items("/suppressions")) == ({"sent": 1}, [])


async def test_bounces_and_complaints_suppress_and_statuses_never_go_back(api, resend, outsider):
    await api.add_people(4)
    await run_for_all(api, HELLO)
    hard, soft, angry, happy = sorted(resend.emails, key=lambda email: email["to"])
    bounce = signed_event("email.bounced", hard, bounce=PERMANENT)
    for event in (
        bounce,
        signed_event("email.delivered", hard),
        signed_event("email.bounced", soft, bounce={"type": "Transient"}),
        signed_event("email.complained", angry),
        signed_event("email.delivered", happy, tags=False),
        signed_event("email.sent", happy),
        signed_event("email.delivery_delayed", happy),
    ):
        assert (await outsider.post(resend.inbound_url, **event)).status_code == 200
    assert await statuses(api) == {"bounced": 2, "delivered": 2}
    complaint, bounced = await api.items("/suppressions")
    assert (complaint["address"], complaint["reason"]) == ("p2@example.com", "complaint")
    assert (bounced["address"], bounced["reason"]) == ("p0@example.com", "bounce")

    execution = await run_for_all(api, email(transactional=True))
    assert await statuses(api, execution=execution) == {"sent": 2, "skipped": 2}
    await api.delete(f"/suppressions/{bounced['id']}")
    await outsider.post(resend.inbound_url, **bounce)
    assert await api.items("/suppressions") == [complaint]


@pytest.mark.parametrize(("tags", "answered"), [(True, True), (False, True), (True, False)])
async def test_a_callback_may_beat_the_sends_own_answer(api, resend, outsider, tags, answered):
    async def call_back_first(answer):
        event = signed_event("email.delivered", resend.emails[0], tags=tags)
        assert (await outsider.post(resend.inbound_url, **event)).status_code == 200
        return answer if answered else resend_error(500, "application_error")

    resend.after = call_back_first
    await api.add_people(1)
    await api.publish(workflow(HELLO, tag("after")))
    await api.start()
    await api.advance(minutes=2)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["attempts"]) == ("delivered", 1)
    assert (len(resend.requests), await went_on(api)) == (1, 1)
