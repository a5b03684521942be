"""The table of routes, and a project that has one of everything that they can name."""

import copy
import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from fastapi.routing import APIRoute

from rumbo.app import create_app
from rumbo.features import load_features
from rumbo.projects.projects import NewProject, create_project
from rumbo.web.access import permission_of
from tests.support.documents import act, delay, email, workflow
from tests.support.members import sign_in

MARK = "of-the-furnished-project"


@cache
def description():
    return create_app(None).openapi()


@dataclass(frozen=True, eq=False)
class Call:
    method: str
    path: str
    permission: object

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def operation(self):
        return description()["paths"].get(self.path, {}).get(self.method.lower(), {})

    @property
    def example(self):
        content = self.operation.get("requestBody", {}).get("content", {})
        if "application/json" not in content:
            return None
        schema = content["application/json"]["schema"]
        schema = schema.get("anyOf", [schema])[0]
        named = description()["components"]["schemas"].get(schema.get("$ref", "").split("/")[-1])
        return copy.deepcopy((named or schema)["examples"][0])


@cache
def calls():
    """Every route, described or not. Those that use something up come last."""
    modules = [one for one in load_features(routes=True) if one.__name__.endswith("routes")]
    found = [
        Call(method, route.path_format, permission_of(route.dependant))
        for module in modules
        for route in module.router.routes
        for method in (sorted(route.methods) if isinstance(route, APIRoute) else ["SOCKET"])
        if method != "HEAD"
    ]
    order = ["GET", "SOCKET", "PUT", "POST", "DELETE"]
    return sorted(
        found,
        key=lambda call: (
            order.index(call.method),
            bool(re.search("/(cancel|disable|renew|clock)$", call.path)),
            -call.path.count("/") * (call.method == "DELETE"),
        ),
    )


def call_named(name):
    return next(call for call in calls() if str(call) == name)


class Furnished:
    """`ids` has the real value of each path parameter, by the segment that comes before it."""

    @classmethod
    async def make(cls, api, operator, receiver):
        # Calls to the operator's routes change the plan of this one.
        spare = await create_project(api.runtime, NewProject(name="Spare"))
        self = cls()
        self.api, self.operator, self.member = api, operator, await sign_in(api, "owner")
        ids = self.ids = {"subscribers": "cust-41", "records": "A-17", "versions": "1"}

        async def put(path, key, body=None, **changes):
            pattern = next(
                call for call in calls() if re.fullmatch(rf"PUT /api{path}/{{\w+}}", str(call))
            )
            ids[path.split("/")[-1]] = key
            caller = operator if path.startswith("/system") else api
            await caller.put(f"{path}/{key}", (body or pattern.example) | changes)

        async def post(path, kind, body=None, **changes):
            body = call_named(f"POST /api{path}").example if body is None else body
            ids[kind] = (await api.post(path, body | changes))["id"]

        await put("/subscribers", "cust-41", name=MARK, tags=["vip"], phone="+50255550101")
        await api.put("/subscribers/anon-9", {})
        await api.post("/subscribers/cust-41/devices", {"token": "t1", "platform": "web"})
        await put("/roles", "writer", description=MARK)
        await put("/members", "ana@example.com", name=MARK, roles=["admin", "manager", "finance"])
        await put("/members", "ben@example.com", name=MARK)
        await put("/connectors", "crm", receiver.connector())
        await put("/topics", "offers", name=MARK)
        await put("/groups", "acme", name=MARK)
        await put("/segments", "vips", name=MARK)
        await put("/templates", "welcome", name=MARK)
        await put("/objects", "order", label=MARK)
        await api.put("/objects/order/records/A-17", {"fields": {"total": 1800, "note": MARK}})
        await put("/decision-rules", "large", name=MARK)
        await put("/webhook-subscriptions", "erp", name=MARK, endpoint={"url": receiver.url})
        await put("/system/plans", "team", is_default=False)
        page = call_named("POST /api/system/pages/{kind}/preview").example
        await operator.put("/system/pages/docs/hours", page)

        steps = (email(MARK), act("webhook.send", connector="crm"), delay())
        await api.publish(workflow(*steps, trigger={"type": "webhook.inbound"}, name=MARK))
        await post("/workflows/flow/executions", "executions", {"audience": {"tag": "vip"}})
        await post("/workflows/flow/rehearsals", "rehearsals", {"audience": {"tag": "vip"}})
        await post("/workflows/flow/moves", "moves", {"preview": True})
        await post("/broadcasts", "broadcasts", name=MARK, draft=True)
        await post("/keys", "keys", name=MARK)
        await post("/tasks", "tasks", title=MARK, callback_url=receiver.url)
        await api.post("/suppressions", {"channel": "email", "address": "gone@example.com"})
        await api.post("/simulator/messages", {"phone": "+50255550101", "text": MARK})
        upload = {"files": {"file": (MARK, "email,Socio\nben@example.com,7")}}
        answer = await api.http.post("/api/imports", data={"preview": "true"}, **upload)
        ids["imports"] = answer.json()["id"]
        await api.settle()

        for kind in ("runs", "deliveries", "chats", "suppressions", "workflow-templates"):
            ids[kind] = (await api.items(f"/{kind}"))[-1]["id"]
        ids["messages"] = (await api.items(f"/chats/{ids['chats']}/messages"))[0]["id"]
        address = (await api.get("/workflows/flow/inbound-address"))["url"].split("/")
        ids |= {
            "workflows": "flow",
            "devices": "t1",
            "action-schemas": "flow.delay",
            "projects": str(spare.id),
            "pages": "docs",
            "{kind}": "hours",
            "{id}": "pause",
            **dict(zip(("start", "{project}", "{key}"), address[-3:], strict=True)),
        }
        ids["inbound"] = ids["start"]
        return self

    def parameters(self, call):
        """A KeyError here means that `make` must furnish what a new route names."""
        pairs = re.findall(r"/([^/]+)(?=/\{(\w+)\})", call.path)
        return {name: str(self.ids[before]) for before, name in pairs}

    def address(self, call, **changes):
        values = self.parameters(call) | changes
        return call.path.format(**{name: quote(value, "") for name, value in values.items()})

    def query(self, call):
        """Real values for the query parameters that the call needs."""
        real = {"subscriber": "cust-41", "phone": "+50255550101", "connector": "crm"}
        needed = [one for one in call.operation.get("parameters", ()) if one.get("required")]
        return {one["name"]: real[one["name"]] for one in needed if one["in"] == "query"}

    def caller(self, call):
        """A client that may make the call."""
        if call.path.startswith("/api/system/"):
            return self.operator
        in_console = not call.permission or call.permission.applies_to == "console"
        return self.member if in_console else self.api

    async def send(self, call, caller=None, **options):
        """The call as its example has it, but for `options`."""
        usual = {"url": self.address(call), "params": self.query(call)}
        if not options.keys() & {"content", "data", "files"}:
            usual["json"] = call.example
        return await (caller or self.caller(call)).http.request(call.method, **usual | options)
