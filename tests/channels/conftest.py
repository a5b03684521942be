import httpx
import pytest

from tests.support.fcm import FcmServer
from tests.support.resend import ResendServer
from tests.support.team_chat import TeamChatServer
from tests.support.twilio import TwilioServer


@pytest.fixture
async def outsider():
    """A client with no credentials: a provider, a mailbox or a subscriber's browser."""
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as client:
        yield client


@pytest.fixture
async def fcm(api):
    async with FcmServer() as running:
        await api.put("/connectors/push", running.connector())
        yield running


@pytest.fixture
async def resend(api):
    async with ResendServer() as running:
        running.inbound_url = (await api.put("/connectors/mail", running.connector()))[
            "inbound_url"
        ]
        yield running


@pytest.fixture
async def twilio(api):
    async with TwilioServer() as running:
        running.inbound_url = (await api.put("/connectors/sms", running.connector()))["inbound_url"]
        yield running


@pytest.fixture
async def team_chat():
    async with TeamChatServer() as running:
        yield running
