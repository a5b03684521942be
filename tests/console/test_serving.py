import gzip
import re

import httpx
import pytest
from playwright.async_api import expect


@pytest.fixture
async def web(server, browser):
    async with httpx.AsyncClient(base_url=server, trust_env=False) as client:
        yield client


async def test_every_screen_is_the_page_and_other_addresses_are_not(web):
    assert (await web.get("/console")).headers["location"] == "/console/"
    first, second = await web.get("/console/"), await web.get("/console/workflows/a.b")
    assert first.status_code == second.status_code == 200
    policy = first.headers["content-security-policy"]
    assert "unsafe" not in policy
    nonce = re.search(r"'nonce-([^']+)'", policy)[1]
    assert nonce in first.text
    assert nonce not in second.text

    for path in (
        "/api/nothing",
        "/nothing",
        "/console/assets/gone.js",
        "/console/assets/..%2F.built",
    ):
        missing = await web.get(path)
        assert (missing.status_code, missing.json()["title"]) == (404, "Not Found")


async def test_scripts_are_compressed_and_kept(web):
    script = re.search(r'src="([^"]+\.js)"', (await web.get("/console/")).text)[1]
    packed = await web.get(script)
    plain = await web.get(script, headers={"Accept-Encoding": "identity"})
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded == len(gzip.compress(plain.content))
    assert "immutable" in packed.headers["cache-control"]
    assert "javascript" in packed.headers["content-type"]


async def test_the_first_load_is_under_400_kb(open_console):
    console = await open_console("owner", locale="es")
    assert await console.first_load_bytes() < 400_000
    await expect(console.page.get_by_role("heading", level=1)).to_have_text("Inicio")


async def test_the_language_and_the_theme_are_remembered(console):
    page = console.page
    await console.goto("/no-such-screen/at-all")
    await console.sees("There is no such page")
    for menu, choice in (("Theme", "Dark"), ("Language", "Español")):
        await console.button(menu).click()
        await page.get_by_role("menuitem", name=choice).click()
    await console.link("Suscriptores").wait_for()
    await page.reload()
    await console.link("Suscriptores").wait_for()
    await expect(page.locator("html[lang=es][data-mantine-color-scheme=dark]")).to_have_count(1)


async def test_a_list_that_cannot_load_says_so_and_can_try_again(api, console):
    await api.add_people(1)
    await console.page.route("**/api/subscribers?*", lambda route: route.abort())
    await console.goto("/subscribers")
    await console.sees("Rumbo cannot be reached")
    await console.page.unroute_all()
    await console.button("Try again").click()
    await console.link("Person 0").wait_for()


async def test_a_screen_beyond_a_members_role_is_closed(open_console):
    console = await open_console("viewer")
    await console.goto("/settings/keys")
    await console.sees("This page is not open to you")


async def test_on_a_phone_the_navigation_folds_away(open_console):
    console = await open_console("owner", viewport={"width": 390, "height": 780})
    await console.goto("/")
    await console.button("Main navigation").click()
    await console.link("Deliveries").click()
    await console.sees("Nothing has been sent yet")
    await expect(console.link("Subscribers")).to_be_hidden()
    assert await console.page.evaluate("document.documentElement.scrollWidth") == 390
    await console.review("phone")
