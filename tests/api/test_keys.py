async def test_a_key_is_shown_once_and_stored_as_a_hash(api):
    issued = await api.post("/keys", {"name": "Shop", "kind": "secret"})
    await api.get("/project", key=issued["key"])
    random_part = issued["key"][-48:]
    assert random_part not in str(await api.items("/keys"))
    assert random_part not in str(await api.sql("SELECT k::text FROM api_keys k"))
    await api.get("/project", key=issued["key"][:-1] + "x", expect=401)


async def test_a_key_does_not_open_another_project(api, new_project):
    other = await new_project()
    forged = api.project.secret_key.replace(api.project.id.hex, other.project.id.hex)
    await api.get("/project", key=forged, expect=401)


async def test_keys_are_rotated_and_revoked_one_at_a_time(api):
    old = await api.post("/keys", {"name": "A", "kind": "restricted", "scopes": ["project:read"]})
    new = await api.post(f"/keys/{old['id']}/rotate")
    await api.get("/project", key=old["key"], expect=401)
    assert (new["name"], new["scopes"]) == ("A", ["project:read"])

    newest = await api.post(f"/keys/{new['id']}/rotate", {"overlap_seconds": 600})
    await api.get("/project", key=new["key"])
    await api.delete(f"/keys/{new['id']}")
    await api.get("/project", key=new["key"], expect=401)
    await api.get("/project", key=newest["key"])


async def test_a_public_key_reads_nothing_and_scopes_stay_under_their_ceiling(api):
    await api.get("/subscribers", key=api.project.public_key, expect=403)
    beyond = {"name": "A", "kind": "restricted", "ceiling": "public", "scopes": ["runs:start"]}
    assert (await api.post("/keys", beyond, expect=422))["errors"][0]["path"] == "scopes.0"


async def test_a_key_cannot_make_or_rotate_a_stronger_one(api):
    manager = await api.post(
        "/keys", {"name": "M", "kind": "restricted", "scopes": ["keys:manage"]}
    )
    await api.post("/keys", {"name": "S", "kind": "secret"}, key=manager["key"], expect=403)
    [secret] = [one for one in await api.items("/keys") if one["kind"] == "secret"]
    await api.post(f"/keys/{secret['id']}/rotate", key=manager["key"], expect=403)
    await api.get("/project")
