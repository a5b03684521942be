import asyncio
import time

from benchmarks.contacts import Contacts
from benchmarks.rig import percentile, workload
from tests.support.chats import ON_MESSAGE, ask
from tests.support.documents import act, step, where, workflow

_AGAIN = [{"conditions": [where("reply.button_id", "eq", "more")], "goto_step_id": "menu"}]
MENU = workflow(
    step(
        "menu",
        ask("Hola {{ trigger.sender_name }}, ¿algo más?", "more", "done"),
        act("flow.evaluate_reply", matches=_AGAIN, default_step_id="end"),
    ),
    step("end"),
    trigger=ON_MESSAGE,
)


def numbers(count):
    return [f"5025{n:07}" for n in range(count)]


def ms(samples, share):
    return round(percentile(samples, share) * 1000, 1)


@workload
async def chat_latency(rig):
    """Idle: from posting a contact's webhook until the answer reaches WhatsApp."""
    await rig.api.publish(MENU)
    greetings, taps = [], []
    async with Contacts.connected_to(rig.api) as contacts:
        for number in numbers(rig.size(75)):
            for samples in (greetings, taps):
                await asyncio.sleep(0.1)
                samples.append(await contacts.turn(number))
    return {
        "p50_ms": ms(greetings + taps, 0.5),
        "p99_ms": ms(greetings + taps, 0.99),
        "new_contact_p50_ms": ms(greetings, 0.5),
        "reply_p50_ms": ms(taps, 0.5),
    }


@workload
async def chat_turns(rig):
    """Taps in 10,000 open chats, offered at 550 a second, each in a webhook of its own.

    A turn is the webhook, the resumed run and its next question. No status webhooks are posted.
    """
    chats, offered = numbers(rig.size(10_000)), 550
    await rig.api.publish(MENU)
    async with Contacts.connected_to(rig.api) as contacts:
        for first in range(0, len(chats), 500):
            await contacts.turn(*chats[first : first + 500])
        await asyncio.sleep(1)
        contacts.webhook_seconds.clear()
        began, turns = time.monotonic(), []
        for position, number in enumerate(chats):
            await asyncio.sleep(began + position / offered - time.monotonic())
            turns.append(asyncio.create_task(contacts.turn(number)))
        seconds = await asyncio.gather(*turns)
        elapsed = time.monotonic() - began
    waiting = await rig.sql("SELECT count(*) FROM runs WHERE status = 'waiting_for_reply'")
    assert (waiting[0], contacts.sent) == (len(chats), 2 * len(chats))
    return {
        "chats": len(chats),
        "turns_per_second": round(len(chats) / elapsed),
        "webhook_p50_ms": ms(contacts.webhook_seconds, 0.5),
        "webhook_p99_ms": ms(contacts.webhook_seconds, 0.99),
        "answer_p50_ms": ms(seconds, 0.5),
    }
