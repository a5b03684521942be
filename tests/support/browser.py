import asyncio

import pytest
from playwright.async_api import async_playwright, expect

from scripts.chromium import find_chromium
from scripts.console import build
from tests.support.console import Console
from tests.support.members import sign_in

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
async def browser():
    await asyncio.to_thread(build)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
async def open_console(browser, api):
    """Opens a browser as a new member with these roles, as `member`, or else signed out."""
    opened = []

    async def open_one(*roles, member=None, **options):
        member = member or (await sign_in(api, *roles) if roles else None)
        opened.append(await Console.open(browser, (member or api).url, member, **options))
        return opened[-1]

    yield open_one
    for console in opened:
        await console.page.context.close()
    assert [error for console in opened for error in console.errors] == []


@pytest.fixture
async def console(open_console):
    """Signed in as an owner of the `api` fixture's project."""
    return await open_console("owner")
