"""Deciding with WhatsApp's buttons. The sender's number, which Meta signs, says who taps."""

import re
from collections.abc import Sequence

from rumbo.conversations.incoming import Incoming, intercepted
from rumbo.db.runtime import Tx
from rumbo.delivery.outbox import queue_messages
from rumbo.engine.members import Member
from rumbo.engine.messages import Send
from rumbo.engine.phones import spellings
from rumbo.errors import Conflict, Forbidden, Invalid, NotFound
from rumbo.members.members import member_by_id
from rumbo.tasks.asking import BUTTON_PREFIX, whatsapp_link, whatsapp_question, whatsapp_text
from rumbo.tasks.deciding import Decider, decide, lock_pending, undo
from rumbo.tasks.tasks import Task, find_task
from rumbo.tasks.wording import changes_for, label_for, words_for

_BUTTON = re.compile(rf"{BUTTON_PREFIX} ([0-9]{{1,18}}) ([0-9]{{1,18}}) (show|undo|option \S+)")


@intercepted.listen
async def _take_taps(tx: Tx, messages: Sequence[Incoming]) -> list[Incoming]:
    taken = []
    for message in messages:
        if button := _BUTTON.fullmatch(message.button_id or ""):
            taken.append(message)
            member = await member_by_id(tx, int(button[2]))
            if member and message.phone and member.phone in spellings(message.phone):
                try:
                    task = await find_task(tx, int(button[1]))
                except NotFound:
                    continue
                answer = await _answer(tx, task, member, button[3], message.connector_id)
                await queue_messages(tx, [(None, answer)])
    return taken


async def _answer(tx: Tx, task: Task, member: Member, command: str, connector: int) -> Send:
    words, decider = words_for(member), Decider.of(member)
    outcome = command.removeprefix("option ")
    try:
        if command == "show":
            task = await lock_pending(tx, task.id, decider)
            return whatsapp_question(tx, task, member, connector)
        if command == "undo":
            return whatsapp_question(tx, await undo(tx, task.id, decider), member, connector)
        task = await decide(tx, task.id, decider, outcome, None)
    except Invalid:
        return whatsapp_link(tx, task, member, connector, words["needs_comment"])
    except Forbidden:
        return whatsapp_text(task, member, connector, words["not_yours"])
    except Conflict:
        return whatsapp_text(task, member, connector, words["too_late"])
    label = label_for(member, (task.option(outcome) or {})["label"])
    body = f"{words['you_chose']}: {label}. {words['undo_hint']}\n\n{task.title}"
    body = f"{body}\n\n{changes_for(member, task)}".strip()
    return whatsapp_text(task, member, connector, body, {"undo": words["undo"]})
