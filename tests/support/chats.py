"""Short ways to write conversations."""

from tests.support.documents import act, step, where, workflow

ON_MESSAGE = {"type": "message.inbound"}


def say(body, **config):
    return act("comms.send_message", body=body, **config)


def ask(body, *ids, **config):
    buttons = [{"id": id, "title": id.title()} for id in ids]
    return act("comms.send_interactive", body=body, buttons=buttons, **config)


def listen(hours=2, **config):
    return act("flow.wait_for_reply", timeout_duration=hours, timeout_unit="hours", **config)


def menu(**fields):
    policy = {"timeout_duration": 2, "timeout_unit": "hours", "on_timeout_step": "silence"}
    matches = [{"conditions": [where("reply.button_id", "eq", "ventas")], "goto_step_id": "sales"}]
    return workflow(
        step(
            "menu",
            ask("Menú", "ventas", "soporte", response_policy=policy),
            act("flow.evaluate_reply", matches=matches, default_step_id="other"),
        ),
        step("sales", say("Ventas")),
        step("other", say("Dijiste: {{ reply.text }}")),
        step("silence", say("¿Sigues ahí?")),
        trigger=ON_MESSAGE,
        **fields,
    )


async def add_members(api, *names):
    return [
        (
            await api.put(
                f"/members/{name.lower()}@example.com", {"name": name, "roles": ["editor"]}
            )
        )["id"]
        for name in names
    ]
