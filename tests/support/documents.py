"""Short ways to write workflow documents."""


def act(action_type, on_error=None, **config):
    return {"action_type": action_type, "config": config} | (
        {"on_error": on_error} if on_error else {}
    )


def step(id, *actions):
    return {"id": id, "actions": list(actions)}


def workflow(*parts, trigger=None, **fields):
    """Takes steps, or the actions of a single step."""
    steps = list(parts) if parts and "actions" in parts[0] else [step("main", *parts)]
    return {"name": "Flow", "trigger": trigger or {"type": "manual"}, "steps": steps, **fields}


def on_event(name, **fields):
    return {"type": "event", "event": name, **fields}


def where(field, operator, value=None):
    return {"field": field, "operator": operator} | ({} if value is None else {"value": value})


def email(subject="Hello", html="<p>Hello</p>", **config):
    return act("comms.send_email", subject=subject, html=html, **config)


def delay(duration=1, unit="days"):
    return act("flow.delay", duration=duration, unit=unit)


def tag(*names):
    return act("subscriber.tag", add=list(names))


def goto(target):
    return act("flow.goto_step", target_step_id=target)


def branch(conditions, yes, no):
    return act("flow.condition", conditions=conditions, on_true_step=yes, on_false_step=no)
