"""Short ways to work with records and tasks."""

ANA, BEN, CRUZ = "ana@example.com", "ben@example.com", "cruz@example.com"


def on_record(object="order", *events, **fields):
    return {"type": "record", "object": object, **({"events": events} if events else {}), **fields}


async def save(api, id="A-1", object="order", actor=None, **fields):
    return await api.put(f"/objects/{object}/records/{id}", {"fields": fields, "actor": actor})


async def hire(api):
    """Two managers, and someone in finance."""
    for email, role in ((ANA, "manager"), (BEN, "manager"), (CRUZ, "finance")):
        name = email.partition("@")[0].title()
        await api.put(f"/members/{email}", {"name": name, "roles": [role]})


async def open_task(api, **fields):
    return await api.post("/tasks", {"title": "Approve it", **fields})


async def resolve(api, task, outcome="approve", expect=None, **body):
    path = f"/tasks/{task['id']}/resolve"
    return await api.post(path, {"outcome": outcome, **body}, expect=expect)


async def reread(api, task):
    return await api.get(f"/tasks/{task['id']}")


async def log_of(api, task):
    return [entry["action"] for entry in (await reread(api, task))["log"]]
