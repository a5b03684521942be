from collections import Counter

from tests.support.tutorials import Tutorial


async def test_the_app_teams_tutorial(api, tmp_path):
    await Tutorial(api, tmp_path).follow("app-team")
    sent = await api.items("/deliveries", status="sent", channel="email")
    assert Counter(Counter(one["address"] for one in sent).values()) == {2: 196}
