import pytest

from tests.support.whatsapp import WhatsApp
from tests.support.zauru import Zauru


@pytest.fixture
async def whatsapp(api):
    async with WhatsApp() as running:
        yield await running.connect(api, rate_per_second=1000)


@pytest.fixture
async def zauru():
    async with Zauru() as running:
        yield running
