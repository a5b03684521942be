import pytest

from rumbo.errors import Unauthorized
from rumbo.providers.callbacks import Callback, InboundMessage
from rumbo.providers.twilio import Twilio
from tests.support.documents import act
from tests.support.sending import run_for_all, statuses, went_on
from tests.support.twilio import TOKEN, signed_form, twilio_error

PHONE = "+50255550101"
SMS = act("comms.send_sms", body="Hola {{ subscriber.name }} & cía")


@pytest.fixture(autouse=True)
async def ana(api):
    await api.put("/subscribers/ana", {"name": "Ana", "phone": PHONE})


def report(message, status, **fields):
    return signed_form(
        message["StatusCallback"], MessageSid=message["sid"], MessageStatus=status, **fields
    )


async def test_statuses_follow_the_callbacks_in_any_order(api, twilio, outsider):
    await run_for_all(api, SMS)
    [message] = twilio.messages
    assert (message["To"], message["Body"]) == (PHONE, "Hola Ana & cía")
    for status in ("delivered", "sent", "queued", "failed", "something_new"):
        answer = await outsider.post(**report(message, status))
        assert (answer.status_code, answer.text) == (200, "<Response/>")
    assert await statuses(api) == {"delivered": 1}


async def test_a_failure_that_is_reported_later_says_why_and_can_be_retried(api, twilio, outsider):
    await run_for_all(api, SMS)
    failed = report(twilio.messages[0], "failed", ErrorCode="30003")
    await outsider.post(**failed)
    [delivery] = await api.items("/deliveries", status="dead")
    assert "unreachable" in delivery["reason"]
    await api.post(f"/deliveries/{delivery['id']}/retry")
    await outsider.post(**failed)
    await api.settle()
    await outsider.post(**failed)
    assert (await statuses(api), len(twilio.messages)) == ({"sent": 1}, 2)


async def test_a_callback_settles_a_send_whose_answer_was_lost(api, twilio, outsider):
    async def lose(_message):
        return twilio_error(502, None)

    twilio.before_answer = lose
    await run_for_all(api, SMS)
    await outsider.post(**report(twilio.messages[0], "sent"))
    await api.advance(minutes=2)
    assert (await statuses(api), len(twilio.messages), await went_on(api)) == ({"sent": 1}, 1, 1)


async def test_stop_stops_everything_until_start(api, twilio, outsider):
    def says(sid, text, **options):
        return signed_form(twilio.inbound_url, MessageSid=sid, From=PHONE, Body=text, **options)

    assert (await outsider.post(**says("SM7", "STOP", token="wrong"))).status_code == 401
    await outsider.post(**says("SM8", "please don't stop"))
    assert (await api.get("/subscribers/ana/consent"))["opt_outs"] == []

    stop = says("SM9", " Stop. ")
    await outsider.post(**stop)
    consent = await api.get("/subscribers/ana/consent")
    assert consent["opt_outs"] == [{"channel": "sms", "topic": None}]
    await run_for_all(api, act("comms.send_sms", body="Your code", transactional=True))
    assert (twilio.messages, await went_on(api)) == ([], 1)

    await outsider.post(**says("SM10", "start"))
    await outsider.post(**stop)
    await run_for_all(api, SMS)
    assert len(twilio.messages) == 1


async def test_stop_holds_however_the_carrier_spells_the_number(api, twilio, outsider):
    await api.put("/subscribers/ana", {"phone": "+52 55 5550 0142"})
    for sid, text, sent in (("SM8", "BAJA", 0), ("SM9", "ALTA", 1)):
        says = signed_form(twilio.inbound_url, MessageSid=sid, From="+5215555500142", Body=text)
        await outsider.post(**says)
        await run_for_all(api, act("comms.send_sms", body="Your code", transactional=True))
        assert len(twilio.messages) == sent


async def test_twilios_own_opt_out_is_learnt_from_its_refusal(api, twilio):
    twilio.stopped.add(PHONE)
    await run_for_all(api, SMS)
    await run_for_all(api, SMS)
    assert (await statuses(api), len(twilio.requests)) == ({"dead": 1, "skipped": 1}, 1)


async def test_throttling_and_a_wrong_token_cost_no_try(api, twilio):
    await api.put("/connectors/sms", twilio.connector(auth_token="wrong"))
    await run_for_all(api, SMS)
    assert (await api.get("/connectors/sms"))["status"] == "broken"
    assert (await api.post("/connectors/sms/test"))["result"] == "failed"
    twilio.refusals.append(twilio_error(429, 20429))
    await api.put("/connectors/sms", twilio.connector())
    await api.advance(seconds=5)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["attempts"]) == ("sent", 1)
    assert (await api.post("/connectors/sms/test"))["result"] == "connected"


async def test_a_text_that_is_too_long_fails_before_the_call(api, twilio):
    await run_for_all(api, act("comms.send_sms", body="a" * 1601))
    assert (await statuses(api), twilio.requests) == ({"dead": 1}, [])


def test_the_signature_is_twilios_with_or_without_the_port():
    provider = Twilio(account_sid="AC1", auth_token=TOKEN, from_number="+15005550006")

    def receive(url, body, signature):
        return provider.receive(Callback("POST", url, {}, {"X-Twilio-Signature": signature}, body))

    # A known signature. The form has no MessageSid, which is noticed after the check.
    known = b"From=%2B50255550101&Body=Hola", "JQOLr4pFbpbCsb+Bi4JORSAvFjk="
    for url in ("https://example.com/sms?p=1", "https://example.com:8443/sms?p=1"):
        with pytest.raises(KeyError):
            receive(url, *known)
    with pytest.raises(Unauthorized):
        receive("https://example.com/sms?p=2", *known)

    signed = signed_form("https://example.com:443/sms", MessageSid="SM1", From="+1", Body="Sí")
    body, signature = b"MessageSid=SM1&From=%2B1&Body=S%C3%AD", *signed["headers"].values()
    assert receive("https://example.com/sms", body, signature).notices == [
        InboundMessage(key="SM1", sender="+1", text="Sí", provider_id="SM1")
    ]
