"""A stand-in for Zauru: a token for each API user, and Hasura's search of that user's invoices."""

import json
import re
import secrets
from datetime import UTC, datetime, timedelta

from aiohttp import web

from tests.support.receiver import Receiver


def invoice(id, date, total="100.0", email=None, phone=None, **fields):
    return {
        "id": id,
        "invoice_number": f"F-{id}",
        "date": date,
        "total": total,
        "currency_id": 1,
        "issued": True,
        "voided": False,
        "paid": False,
        "payee": {"id": id, "name": f"Customer {id}", "email": email, "phone": phone},
        **fields,
    }


def _holds(where, row):
    for name, wanted in where.items():
        if name == "_or":
            held = any(_holds(option, row) for option in wanted)
        elif name == "_ilike":
            pattern = re.escape(wanted).replace("%", ".*").replace("_", ".")
            held = row is not None and re.fullmatch(pattern, row, re.IGNORECASE)
        elif name.startswith("_"):
            tests = {"_eq": row == wanted, "_lt": row < wanted, "_gte": row >= wanted}
            held = (tests | {"_lte": row <= wanted})[name]
        else:
            held = _holds(wanted, row[name])
        if not held:
            return False
    return True


class Zauru(Receiver):
    def __init__(self):
        super().__init__()
        self.invoices, self.tokens = {}, {}
        self.lifetime = timedelta(days=5)
        self.before_searching = None

    async def connect(self, api, invoices, **config):
        email = f"{secrets.token_hex(4)}@example.com"
        self.invoices[email] = invoices
        config = {"email": email, "api_key": f"key of {email}", "base_url": self.url} | config
        await api.put("/connectors/zauru", {"type": "zauru", "config": config})
        return email

    async def respond(self, request):
        if (request.method, request.path) == ("GET", "/apps/graphql.json"):
            email = request.headers.get("X-User-Email")
            if email not in self.invoices or request.headers["X-User-Token"] != f"key of {email}":
                return web.Response(status=401)
            self.tokens[token := secrets.token_hex()] = email
            expires = f"{datetime.now(UTC) + self.lifetime:%FT%TZ}"
            url = f"{self.url}/v1/graphql"
            return web.json_response({"token": token, "expires": expires, "graphqlUrl": url})
        email = self.tokens.get(request.headers["Authorization"].removeprefix("Bearer "))
        if email is None:
            return web.json_response({"errors": [{"extensions": {"code": "invalid-jwt"}}]})
        if self.before_searching and (answer := await self.before_searching(email)):
            return answer
        text = re.fullmatch(r"\{ invoices\((.*)\) \{[\w {}]*\}", request.json["query"])[1]
        search = json.loads(re.sub(r"(\w+): ", r'"\1": ', f"{{{text}}}").replace("desc", "0"))
        assert search["limit"] <= 1000
        rows = [row for row in self.invoices[email] if _holds(search["where"], row)]
        rows.sort(key=lambda row: -row["id"])
        return web.json_response({"data": {"invoices": rows[: search["limit"]]}})
