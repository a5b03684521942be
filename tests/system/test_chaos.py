"""The short form of `make chaos`: the same faults and checks, with a small audience."""

import pytest

from benchmarks.chaos.run import Plan, Run


@pytest.mark.timeout(400)
async def test_nothing_is_lost_when_everything_breaks(tmp_path):
    figures = await Run(Plan.short(), seed=1, folder=tmp_path)()
    # The faults did strike messages in flight.
    assert sum(figures["smtp_repeats_by_worker_struck"]) > 0
    assert figures["smtp_repeats_after_resets"] > 0
    assert figures["requests_tried_again"] > 0
