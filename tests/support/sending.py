from collections import Counter

from tests.support.documents import tag, workflow


async def run_for_all(api, action):
    """Runs the action for everyone, and then tags them `after`."""
    await api.publish(workflow(action, tag("after")))
    execution = await api.start()
    await api.settle()
    return execution


async def went_on(api):
    return len(await api.items("/subscribers", tag="after"))


async def statuses(api, **query):
    return Counter(delivery["status"] for delivery in await api.items("/deliveries", **query))
