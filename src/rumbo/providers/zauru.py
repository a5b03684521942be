import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import orjson
from cachetools import LRUCache
from pydantic import Field
from yarl import URL

from rumbo.engine.model import Json
from rumbo.engine.phones import country_of_phone, emails_in, phones_in, spellings
from rumbo.engine.scalars import as_instant
from rumbo.providers.base import Message, Outcome, Provider, Rejected, Retry, Secret, Sender, Sent
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

SECONDS = 15
_RENEW_WITHIN = timedelta(hours=24)
_FIELDS = "id invoice_number date total paid voided currency_id payee { id name email phone }"
STATUSES = {
    "emitted": {"voided": False},
    "paid": {"voided": False, "paid": True},
    "unpaid": {"voided": False, "paid": False},
    "voided": {"voided": True},
}


@dataclass
class _Session:
    token: str = ""
    url: str = ""
    expires: datetime = datetime(1970, 1, 1, tzinfo=UTC)
    renewing: asyncio.Lock = field(default_factory=asyncio.Lock)


# By the connector's credentials, so that no project waits for another's, or can use it.
_sessions: LRUCache[tuple[str, ...], _Session] = LRUCache(maxsize=10_000)


class _Failed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class _Expired(Exception):
    pass


class Zauru(Provider):
    """Reads invoices from Zauru. Give it a user of its own, with permission only to read."""

    provider_type = "zauru"
    label = "Zauru"
    channel = "zauru"
    deduplicates = True

    email: str = Field(pattern=r"^[!-~]+@[!-~]+$", max_length=320)
    """Of the API user."""
    api_key: Secret
    base_url: WebAddress = "https://app.zauru.com"
    connections: int = Field(10, ge=1, le=1_000)
    """How many reads may be on their way at once, over all workers together."""

    def retry_delay(self, attempts: int) -> timedelta | None:
        return timedelta(seconds=2) if attempts < 2 else None

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(partial(self._read, network))

    async def check(self, network: Network) -> Outcome:
        search = {"status": "emitted", "dates": None, "limit": 1}
        return await self._read(network, Message(0, None, search, datetime.now(UTC)))

    async def _read(self, network: Network, message: Message) -> Outcome:
        try:
            async with asyncio.timeout(SECONDS):
                return Sent(result=await self._invoices(network, message.parts))
        except TimeoutError:
            return Retry(f"Zauru did not answer within {SECONDS} seconds.")
        except Unreachable as error:
            return Retry(f"Zauru cannot be reached. {error}")
        except _Failed as failure:
            return failure.outcome
        except _Expired:
            return Retry("Zauru refused the token that it had just given.")
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
            return Retry("Zauru's answer could not be understood.")

    async def _invoices(self, network: Network, wanted: Json) -> Json:
        customer, limit = wanted.get("customer"), wanted["limit"]
        found: list[Json] = []
        before = wanted.get("before")
        while len(found) <= limit:
            # One more than the limit tells whether there are others.
            rows = await self._query(network, _query(wanted, before, limit + 1))
            found += [one for one in map(_invoice, rows) if belongs_to(one, customer)]
            if len(rows) <= limit:
                break
            before = int(rows[-1]["id"])
        return page_of(found, limit)

    async def _query(self, network: Network, query: str) -> list[Json]:
        key = (self.base_url, self.email, self.api_key.get_secret_value())
        session = _sessions.setdefault(key, _Session())
        await self._renew(network, session)
        token = session.token
        try:
            return await _post(network, session, query)
        except _Expired:
            await self._renew(network, session, refused=token)
            return await _post(network, session, query)

    async def _renew(self, network: Network, session: _Session, refused: str = "") -> None:
        async with session.renewing:
            if session.token != refused and session.expires - datetime.now(UTC) > _RENEW_WITHIN:
                return
            headers = {
                "X-User-Email": self.email,
                "X-User-Token": self.api_key.get_secret_value().strip(),
                "Accept": "application/json",
                "Content-Type": "application/json",
            }
            url = URL(self.base_url) / "apps/graphql.json"
            answer = await network.request("GET", url, headers, seconds=SECONDS)
            if answer.status in (401, 403):
                reason = "Zauru does not accept the connector's email and API key."
                raise _Failed(Rejected(reason, code=answer.status))
            granted = _json_of(answer)
            session.token, session.url = granted["token"], granted["graphqlUrl"]
            session.expires = as_instant(granted.get("expires")) or datetime.now(UTC)


async def _post(network: Network, session: _Session, query: str) -> list[Json]:
    headers = {"Authorization": f"Bearer {session.token}", "Content-Type": "application/json"}
    body = orjson.dumps({"query": query})
    answer = await network.request("POST", URL(session.url), headers, body, seconds=SECONDS)
    if answer.status == 401:
        raise _Expired
    result = _json_of(answer)
    for error in result.get("errors") or ():
        if error.get("extensions", {}).get("code") == "invalid-jwt":
            raise _Expired
        raise _Failed(Retry(f"Zauru refused the search: {str(error.get('message'))[:300]}"))
    return list(result["data"]["invoices"])


def _json_of(answer: Response) -> Any:
    if answer.status != 200:
        reason = f"Zauru is having trouble (it answered {answer.status})."
        raise _Failed(Retry(reason, answer.retry_after, code=answer.status))
    return orjson.loads(answer.body)


def _literal(value: object) -> str:
    return orjson.dumps(value).decode()


def _query(wanted: Json, before: int | None, limit: int) -> str:
    # Sales orders share the table, and are not issued.
    flags = {"issued": True, **STATUSES[wanted["status"]]}
    where = [f"{name}: {{_eq: {_literal(value)}}}" for name, value in flags.items()]
    if dates := wanted["dates"]:
        where.append(f"date: {{_gte: {_literal(dates[0])}, _lte: {_literal(dates[1])}}}")
    if before:
        where.append(f"id: {{_lt: {int(before)}}}")
    if customer := wanted.get("customer"):
        # Zauru's fields are free text, so this only narrows the search; `belongs_to` decides.
        patterns = {"email": customer["email"], "phone": "%".join((customer["phone"] or "")[-7:])}
        options = (f"{{{n}: {{_ilike: {_literal(f'%{p}%')}}}}}" for n, p in patterns.items() if p)
        where.append(f"payee: {{_or: [{', '.join(options)}]}}")
    arguments = f"where: {{{', '.join(where)}}}, order_by: {{id: desc}}, limit: {limit}"
    return f"{{ invoices({arguments}) {{ {_FIELDS} }} }}"


def belongs_to(invoice: Json, customer: Json | None) -> bool:
    """With no customer, every invoice does."""
    if customer is None:
        return True
    email, phone = customer["email"], customer["phone"]
    if email and email.lower() in emails_in(invoice["customer_email"] or ""):
        return True
    return bool(phone) and spellings(phone)[0] in phones_in(
        invoice["customer_phone"] or "", country_of_phone(phone)
    )


def page_of(found: list[Json], limit: int) -> Json:
    return {"invoices": found[:limit], "has_more": len(found) > limit}


def _invoice(row: Json) -> Json:
    payee = row["payee"] or {}
    return {
        "id": row["id"],
        "number": row["invoice_number"],
        "date": row["date"],
        "total": str(Decimal(str(row["total"] or 0))),
        "currency_id": row["currency_id"],
        "status": "voided" if row.get("voided") else "emitted",
        "paid": row["paid"],
        **{f"customer_{name}": payee.get(name) for name in ("id", "name", "email", "phone")},
    }
