import asyncio

import pytest


async def test_a_put_changes_only_what_it_carries(api):
    first = {
        "email": " Ana@Example.COM ",
        "name": "Ana",
        "tags": ["b", "a", "b"],
        "locale": "es_gt",
    }
    await api.put("/subscribers/ana", first | {"attributes": {"plan": "pro", "seats": 3}})
    saved = await api.put(
        "/subscribers/ana",
        {"name": None, "phone": "+502 5555-0101", "attributes": {"plan": None, "city": "Xela"}},
    )
    assert saved["email"] == "Ana@example.com"
    assert (saved["name"], saved["phone"], saved["locale"]) == (None, "+50255550101", "es-GT")
    assert (saved["tags"], saved["attributes"]) == (["a", "b"], {"seats": 3, "city": "Xela"})
    assert (await api.put("/subscribers/ana", {"tags": ["c"]}))["tags"] == ["c"]
    assert len(await api.items("/subscribers", email="ana@example.com")) == 1


@pytest.mark.parametrize(
    ("body", "path", "cause"),
    [
        ({"email": "ana"}, "email", "@"),
        ({"email": "a@example.com\r\nBcc: b@example.com"}, "email", "valid"),
        ({"phone": "5555"}, "phone", "country code"),
        ({"timezone": "Europe/Madird"}, "timezone", "Europe/Madrid"),
        ({"emial": "a@example.com"}, "emial", "no such field"),
        ({"name": "a\0b"}, "name", "U+0000"),
        ({"attributes": {"n": 2**70}}, "attributes.n", "64 bits"),
        ({"attributes": {"essay": "x" * 200_000}}, "attributes", "100,000 bytes"),
        ({"tags": [" "]}, "tags.0", "blank"),
    ],
)
async def test_bad_input_names_the_field_and_the_cause(api, body, path, cause):
    [error] = (await api.put("/subscribers/ana", body, expect=422))["errors"]
    assert error["path"] == path
    assert cause in error["message"]
    await api.get("/subscribers/ana", expect=404)


async def test_a_batch_is_saved_whole_or_not_at_all(api):
    people = [{"external_id": 41, "name": "A"}, {"external_id": "b", "email": "nope"}]
    refusal = await api.post("/subscribers/batch", {"subscribers": people}, expect=422)
    assert refusal["errors"][0]["path"] == "subscribers.1.email"
    assert await api.items("/subscribers") == []

    people[1] = {"external_id": "41", "tags": ["twice"]}
    await api.post("/subscribers/batch", {"subscribers": people})
    [saved] = await api.items("/subscribers")
    assert (saved["external_id"], saved["name"], saved["tags"]) == ("41", "A", ["twice"])


async def test_overlapping_writers_lose_nothing(api):
    def batch(n):
        ids = range(200) if n % 2 else reversed(range(200))
        return {"subscribers": [{"external_id": f"p{i}", "attributes": {f"a{n}": n}} for i in ids]}

    await asyncio.gather(*(api.post("/subscribers/batch", batch(n)) for n in range(6)))
    saved = await api.items("/subscribers")
    assert (len(saved), {len(one["attributes"]) for one in saved}) == (200, {6})


async def test_lists_page_by_cursor(api):
    await api.add_people(5)
    first = await api.get("/subscribers", limit=3)
    second = await api.get("/subscribers", limit=3, cursor=first["next"])
    assert [one["external_id"] for one in first["items"] + second["items"]] == [
        f"p{n}" for n in range(5)
    ]
    assert second["next"] is None
    await api.get("/subscribers", limit=1001, expect=422)
    await api.get("/subscribers", cursor="nonsense", expect=422)


async def test_an_external_id_may_hold_a_slash(api):
    await api.put("/subscribers/shop%2F41%2541", {"name": "Ana"})
    saved = await api.post("/subscribers/shop%2F41%2541/tags", {"add": ["a"]})
    assert (saved["external_id"], saved["tags"]) == ("shop/41%41", ["a"])
