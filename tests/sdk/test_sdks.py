"""The examples of the manual, run as they stand against a real server."""

import json
import re
import sys

import httpx
import pytest
from aiohttp import web

from tests.support.documents import act, workflow
from tests.support.sdks import ROOT, install_typescript_client, run


def documented(language):
    return "".join(
        re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/sdks.md").read_text(), re.S)
    )


async def assert_imported_once(api):
    await api.settle()
    assert len(await api.items("/imports")) == 1
    [person] = await api.items("/subscribers", tag="fair")
    assert (person["email"], set(person["tags"])) == ("beto@example.com", {"fair", "2027"})


@pytest.fixture(scope="module")
async def app_folder(tmp_path_factory):
    """An app that has installed the packed TypeScript client."""
    folder = tmp_path_factory.mktemp("app")
    await install_typescript_client(folder)
    return folder


@pytest.fixture
async def environment(api, receiver):
    """Between the clients and Rumbo stands a proxy that loses the first answer to each POST."""
    seen = set()

    async def forward(request):
        async with httpx.AsyncClient(base_url=api.url, trust_env=False) as http:
            answer = await http.request(
                request.method, request.path, content=request.body, headers=dict(request.headers)
            )
        if request.method == "POST" and (key := request.headers["Idempotency-Key"]) not in seen:
            seen.add(key)
            return web.Response(status=502)
        return web.Response(
            status=answer.status_code, body=answer.content, content_type="application/json"
        )

    receiver.respond = forward
    await api.add_people(150, tags=["vip"])
    return {
        "RUMBO_URL": receiver.url,
        "RUMBO_API_KEY": api.project.secret_key,
        "RUMBO_PUBLIC_KEY": api.project.public_key,
        "RUMBO_SIGNING_SECRET": (await api.post("/signing-secret"))["secret"],
    }


async def test_the_python_example(api, environment, tmp_path):
    (tmp_path / "people.csv").write_text("Contacto\nbeto@example.com")
    *people, refusal, token, rows = await run(
        sys.executable, "-c", documented("python"), cwd=tmp_path, **environment
    )
    assert (rows, len((tmp_path / "vips.csv").read_text().splitlines())) == ("1", 152)
    await assert_imported_once(api)
    assert (len(set(people)), refusal, len(await api.items("/events"))) == (151, "422 email", 1)
    as_app = {"key": api.project.public_key, "headers": {"X-Subscriber-Token": token}}
    await api.post("/events", {"name": "opened", "subscriber": "cust-41"}, **as_app)


async def test_the_python_client_does_not_pull_in_the_server():
    code = "import sys, rumbo_client; print({'rumbo', 'fastapi', 'asyncpg'} & set(sys.modules))"
    assert await run(sys.executable, "-c", code) == ["set()"]


async def test_the_typescript_example(api, environment, app_folder):
    (app_folder / "example.ts").write_text(documented("ts"))
    compiler = app_folder / "package/node_modules/.bin/tsc"
    options = ("--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022")
    await run(compiler, *options, "example.ts", cwd=app_folder)
    *people, lines = await run("node", "example.js", cwd=app_folder, **environment)
    assert lines == "152"
    await assert_imported_once(api)
    assert (len(set(people)), len(await api.items("/events"))) == (151, 1)


async def test_the_typescript_client_works_in_a_page_of_another_origin(
    api, app_folder, browser, receiver
):
    async def serve(request):
        file = app_folder / "node_modules" / request.path.lstrip("/")
        if file.is_file():
            return web.Response(body=file.read_bytes(), content_type="text/javascript")
        imports = json.dumps({"imports": {"openapi-fetch": "/openapi-fetch/dist/index.mjs"}})
        return web.Response(
            text=f'<script type="importmap">{imports}</script>', content_type="text/html"
        )

    receiver.respond = serve
    page = await browser.new_page()
    await page.goto(receiver.url)
    await page.evaluate(
        """async (options) => {
          const { createRumbo } = await import("/rumbo-client/dist/index.js");
          const body = { name: "seen", subscriber: "anon-9" };
          await createRumbo(options).POST("/api/events", { body });
        }""",
        {"url": api.url, "key": api.project.public_key},
    )
    await page.close()
    assert [event["subscriber"] for event in await api.items("/events")] == ["anon-9"]


@pytest.mark.parametrize("secret", ["whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3", "una contraseña"])
async def test_both_verify_a_real_webhook_and_refuse_a_changed_one(
    api, receiver, app_folder, secret
):
    await api.put("/connectors/crm", receiver.connector(secret=secret))
    await api.publish(workflow(act("webhook.send")))
    await api.post("/workflows/flow/executions")
    await api.settle()
    [request] = receiver.requests
    given = json.dumps([secret, request.body.decode(), dict(request.headers)])
    python = f"""
from rumbo_client import verify_webhook
secret, body, headers = {given}
print(verify_webhook(secret, body.encode(), headers)["event"])
try: verify_webhook(secret, body.encode() + b" ", headers)
except Exception: print("refused")
"""
    script = f"""
import {{ verifyWebhook }} from "rumbo-client/server";
const [secret, body, headers] = {given};
console.log(verifyWebhook(secret, body, headers).event);
try {{ verifyWebhook(secret, body + " ", headers) }} catch {{ console.log("refused") }}
"""
    assert await run(sys.executable, "-c", python) == ["manual", "refused"]
    assert await run("node", "--input-type=module", "-e", script, cwd=app_folder) == [
        "manual",
        "refused",
    ]
