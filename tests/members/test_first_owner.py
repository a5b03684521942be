"""The links that the real command prints."""

import re

import httpx
import pytest

from tests.support.processes import Installation

OWNER = {"email": "ana@example.com", "name": "Ana", "password": "correct horse battery"}


@pytest.fixture
def rumbo(tmp_path):
    with Installation(tmp_path) as installation:
        yield installation


def test_serve_prints_a_link_for_the_first_owner_and_the_operator_can_reset(rumbo):
    server = rumbo.serve(workers=0)
    token = rumbo.wait_for(server, r"/console/join#(\w+)\n")[1]
    project = rumbo.create_project()
    with httpx.Client(base_url=f"{server.url}/api", trust_env=False, timeout=60) as http:
        session = http.post("/links/accept", json={"token": token, **OWNER}).json()
        assert (session["project"]["id"], session["member"]["roles"]) == (project.id, ["owner"])
        assert http.post("/links/accept", json={"token": token, **OWNER}).status_code == 404

        token = re.search(r"#(\w+)", rumbo.run("member", "reset", "Ana@example.com").stdout)[1]
        assert http.post("/links/inspect", json={"token": token}).json()["kind"] == "reset"


def test_the_demo_prints_a_link_that_signs_in_and_keeps_its_one_project(rumbo):
    opened = []
    for _ in range(2):
        demo = rumbo.spawn("demo", "--port", "0")
        url, path = rumbo.wait_for(demo, r"\n  (http://[^/\s]+)(/demo/\w+)\n", 200).groups()
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
            assert http.get(path).headers["location"] == "/console/"
            opened.append(http.get("/api/session").json()["projects"])
        rumbo.interrupt(demo)
    assert len(opened[0]) == 1 and opened[0] == opened[1]
