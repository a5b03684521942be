from rumbo.db.pace import Pace
from tests.support.api import eventually


async def test_a_busy_lane_is_woken_after_its_last_call_and_delays_no_other(monkeypatch):
    woken = []

    async def wake(lanes):
        woken.extend(lanes)

    pace = Pace(wake)
    with monkeypatch.context() as frozen:
        frozen.setattr("rumbo.db.pace.time", type("Clock", (), {"monotonic": lambda: 1.0}))
        for _ in range(100):
            await pace.wake([1])
        await pace.wake([1, 2])
    at_once = len(woken)

    assert 1 < at_once < 10 and woken[-1] == 2
    await eventually(lambda: len(woken) > at_once)
    assert woken[at_once:] == [1]
