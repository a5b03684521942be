"""The limits of docs/limits.md, against a real server whose memory is capped."""

import gzip
import io
import json
import zipfile
from contextlib import closing
from http.client import HTTPConnection

import httpx
import openpyxl
import psutil
import pytest

from tests.support.documents import act, branch, delay, email, goto, step, where, workflow
from tests.support.processes import Installation

SPARE_BYTES = 400_000_000
# Of the processor, so that a busy machine does not count. Most take a hundredth of it.
SECONDS = 5
YAML, GZIP = {"Content-Type": "application/yaml"}, {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("limits")) as rumbo:
        served = rumbo.serve(workers=0)
        key = {"Authorization": f"Bearer {rumbo.create_project('--test').secret_key}"}
        with httpx.Client(base_url=served.url, headers=key, timeout=30, trust_env=False) as http:
            http.put("/api/subscribers/ana", json={}).raise_for_status()
            http.put("/api/workflows/live", json=workflow(delay())).raise_for_status()
            http.post("/api/workflows/live/publish").raise_for_status()
            http.process = psutil.Process(served.pid)
            cap = http.process.memory_info().data + SPARE_BYTES
            http.process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
            yield http


def names(count):
    return [f"n{n}" for n in range(count)]


def person(**fields):
    return "PUT /api/subscribers/ana", {"json": fields}


def raw(content, headers=None, call="PUT /api/subscribers/ana"):
    return call, {"content": content, "headers": headers}


def post(path, **body):
    return f"POST {path}", {"json": body}


def draft(*parts, **fields):
    return "PUT /api/workflows/flow", {"json": workflow(*parts, **fields)}


def render(html):
    return post("/api/templates/preview", document={"subject": "Hi", "html": html})


def upload(content):
    return "POST /api/imports", {"files": {"file": ("people", content)}}


def nested(value, depth, wrap):
    return nested(wrap(value), depth - 1, wrap) if depth else value


def workbook(rows):
    """`rows` is the XML inside the sheet's data, in pieces."""
    openpyxl.Workbook().save(empty := io.BytesIO())
    book = zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with zipfile.ZipFile(empty) as parts, book:
        for name in parts.namelist():
            with book.open(name, "w") as part:
                if name.endswith("sheet1.xml"):
                    part.writelines([b"<worksheet><sheetData>", *rows, b"</sheetData></worksheet>"])
                else:
                    part.write(parts.read(name))
    return made.getvalue()


def cell(at, text):
    return b'<row><c r="%b" t="inlineStr"><is><t>%b</t></is></c></row>' % (at, text)


def laughs(first, times):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, times + 1)]
    return "\n".join([f"a0: &a0 {first}", *lines])


SPACES = gzip.compress(b" " * 20_000_000) * 100
VIP = [where("subscriber.tags", "contains", "vip")]
LARGE, LOCALES = {"subject": "Hi", "html": "x" * 450_000}, ("es", "fr", "de", "pt")
SAVE = "PUT /api/workflows/flow"
CASES = {
    "body": (lambda: raw(b" " * 10_000_001), "10,000,000 bytes"),
    "endless body": (lambda: raw(b" " * 100_000 for _ in range(300)), "10,000,000 bytes"),
    "gzip": (lambda: raw(SPACES, GZIP), "10,000,000 bytes"),
    "gzip of events": (lambda: raw(SPACES, GZIP, "POST /v1/batch"), "10,000,000 bytes"),
    "values": (lambda: raw(b"[%b1]" % (b"1," * 4_000_000)), "1,000,000 values"),
    "values of events": (
        lambda: raw(b'{"batch":[%b{}]}' % (b"{}," * 3_000_000), call="POST /v1/batch"),
        "2,500",
    ),
    "unknown fields": (lambda: person(**dict.fromkeys(names(600_000), 1)), "10,000 names"),
    "mistakes": (
        lambda: post(
            "/api/subscribers/batch",
            subscribers=[{"external_id": "a", **dict.fromkeys(names(900), 1)}] * 1_000,
        ),
        "no such field",
    ),
    "nesting": (lambda: person(attributes=nested(1, 41, lambda v: {"a": v})), "40 deep"),
    "bottomless": (lambda: raw(b"[" * 900_000), "not valid JSON"),
    "digits": (lambda: raw(b"9" * 5_000_000), "not valid JSON"),
    "integer": (lambda: person(attributes={"n": 2**64}), "64 bits"),
    "signing in": (lambda: post("/api/session", email="a" * 200_000), "100,000 bytes"),
    "yaml": (lambda: raw("a: " + "x" * 2_000_000, YAML, SAVE), "2,000,000 bytes"),
    "yaml values": (lambda: raw(f"[{'1,' * 900_000}]", YAML, SAVE), "values"),
    "yaml aliases": (lambda: raw(laughs("x", 12), YAML, SAVE), "aliases"),
    "yaml long aliases": (lambda: raw(laughs("x" * 100_000, 4), YAML, SAVE), "aliases"),
    "yaml surrogate": (lambda: raw('name: "\\ud800"', YAML, SAVE), "U+D800"),
    "yaml of a stranger": (
        lambda: raw(f"[{'1,' * 900_000}]", YAML | {"Authorization": "Bearer x"}, SAVE),
        "credentials",
    ),
    "yaml nesting": (lambda: raw("[" * 20_000, YAML, SAVE), "nested"),
    "incoming webhook": (
        lambda: post(f"/start/{'0' * 32}/flow/token", a="x" * 100_000),
        "100,000 bytes",
    ),
    "idempotency key": (
        lambda: raw("{}", {"Idempotency-Key": "k" * 256}, "POST /api/workflows/live/executions"),
        "255",
    ),
    "key": (lambda: (f"PUT /api/workflows/{'k' * 101}", {"json": {}}), "100"),
    "year": (lambda: post("/api/clock", to="9999-12-31T23:59:59-12:00"), "2199"),
    "messages": (
        lambda: post("/api/messages/batch", message={}, recipients=[{"subscriber": "a"}] * 1_001),
        "1000",
    ),
    "saved template": (
        lambda: (
            "PUT /api/templates/large",
            {"json": {**LARGE, "name": "A", "locales": dict.fromkeys(LOCALES, LARGE)}},
        ),
        "2,000,000",
    ),
    "page": (lambda: ("GET /api/runs?limit=1001", {}), "1000"),
    "name": (lambda: post("/api/events", name="e" * 201, subscriber="ana"), "200"),
    "email": (lambda: person(email="é" * 4_000_000 + "@example.com"), "email"),
    "attributes": (lambda: person(attributes={"a": "x" * 100_000}), "100,000 bytes"),
    "tags": (lambda: person(tags=names(1_001)), "1000"),
    "batch": (
        lambda: post("/api/subscribers/batch", subscribers=[{"external_id": "a"}] * 1_001),
        "1000",
    ),
    "events": (lambda: post("/api/events/batch", events=[{}] * 1_001), "1000"),
    "calls": (lambda: post("/v1/batch", batch=[{}] * 2_501), "2,500"),
    "records": (lambda: post("/api/objects/order/records/batch", delete=names(1_001)), "1000"),
    "event data": (
        lambda: post("/api/events", name="e", subscriber="ana", data={"a": "x" * 100_000}),
        "100,000 bytes",
    ),
    "record": (
        lambda: ("PUT /api/objects/order/records/1", {"json": {"fields": {"a": "x" * 100_000}}}),
        "100,000 bytes",
    ),
    "audience": (
        lambda: post("/api/workflows/live/executions", audience={"subscribers": names(100_001)}),
        "100000",
    ),
    "task": (lambda: post("/api/tasks", title="t", description="x" * 20_001), "20000"),
    "document": (lambda: draft(*[email(html="x" * 400_000)] * 6), "2,000,000 bytes"),
    "empty actions": (lambda: draft(*(step(id, *[{}] * 400) for id in names(1_000))), "50,000"),
    "steps": (lambda: draft(*(step(id) for id in names(1_001))), "1000"),
    "actions": (lambda: draft(*(step(id, *[delay()] * 700) for id in "abc")), "2,000 actions"),
    "wrong links": (
        lambda: draft(*(step(f"step_{id}", goto(f"step_{id}x")) for id in names(1_000))),
        "There is no step",
    ),
    "loops": (
        lambda: draft(*(step(f"n{n}", branch(VIP, f"n{n}", f"n{n + 1}")) for n in range(1_000))),
        "no wait",
    ),
    "wrong variables": (
        lambda: draft(email(html="".join(f"{{{{subscriber.{n}}}}}" for n in names(20_000)))),
        "Nothing before this point",
    ),
    "many outputs": (
        lambda: draft(
            *(
                act("http.request", output_key=key, path=f"/{{{{ http.x{key} }}}}")
                for key in names(2_000)
            )
        ),
        "Nothing before this point",
    ),
    "long name": (lambda: draft(act("flow." * 380_000)), "action_type"),
    "conditions": (
        lambda: draft(branch([where("trigger.data.n", "eq", n) for n in range(101)], "a", "b")),
        "100",
    ),
    "wait": (lambda: draft(delay(31)), "30 days"),
    "template": (lambda: draft(email(html="x" * 500_001)), "500000"),
    "template nesting": (lambda: render("{% if a %}" * 20_000), "nest"),
    "loop": (lambda: render("{% for i in (1..999999999999) %}{% endfor %}"), "10,000"),
    "output": (lambda: render("{% for i in (1..9000) %}" + "x" * 9_000 + "{% endfor %}"), "1,000,"),
    "doubling": (
        lambda: render(
            "{% assign a = 'x' %}{% for i in (1..60) %}{% assign a = a | append: a %}{% endfor %}"
        ),
        "too",
    ),
    "elements": (lambda: render("<b>" * 160_000), "20,000"),
    "columns": (lambda: upload(",".join(["email", *names(500)])), "500 columns"),
    "one endless line": (lambda: upload(b"email," + b"x," * 50_000_000), "1,000,000 characters"),
    "vast sheet": (
        lambda: upload(workbook([cell(b"A1", b"email"), cell(b"XFD1048576", b"x")])),
        "too large",
    ),
    "workbook bomb": (
        lambda: upload(workbook([cell(b"A1", b"email"), *[b"<row/>" * 500_000] * 340])),
        "too large",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_limit_refuses_quickly(capped, name):
    make, cause = CASES[name]
    call, options = make()
    before = sum(capped.process.cpu_times()[:4])
    answer = capped.request(*call.split(), **options)
    seconds = sum(capped.process.cpu_times()[:4]) - before

    # Drafts and previews are taken, and say what is wrong with them.
    faults = answer.json().get("errors") or answer.json().get("problems")
    assert answer.status_code < 500
    assert cause in json.dumps(faults)
    assert len(answer.content) < 2 * 10**6 + len(json.dumps(options.get("json")))
    assert seconds < SECONDS


def test_a_file_that_is_too_large_is_refused_as_it_begins(capped):
    connection = HTTPConnection(capped.base_url.host, capped.base_url.port, timeout=30)
    declared = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": "500000001"}
    with closing(connection):
        connection.request("POST", "/api/imports", b"--b\r\n", {**capped.headers, **declared})
        answer = connection.getresponse()
        assert (answer.status, b"500,000,000 bytes" in answer.read()) == (413, True)
