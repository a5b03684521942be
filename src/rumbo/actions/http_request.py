import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

import orjson
from pydantic import Field, field_validator, model_validator

from rumbo.engine.action import Preset
from rumbo.engine.given import Given
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import Json
from rumbo.engine.records import record_of
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.templates import JsonTemplate, UrlTemplate

_LONGEST_PATH = 4_000
_NAMES_A_HOST = re.compile(r"\s*([a-z][a-z0-9+.-]*:)?[/\\]{2}", re.IGNORECASE)


class HttpRequest(SendingAction):
    """Ask another system, and wait for its answer. A failure is tried once more."""

    action_type = "http.request"
    label = "HTTP request"
    ui_category = "data"
    channel = "webhook"
    namespace = "http"
    output_schema = {"http.response": "object"}
    assumes = "response"
    timeout_ms = 10_000
    retries = 1
    presets = [Preset(id="http_request", label="HTTP request", icon="globe", config={})]

    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    path: UrlTemplate | None = None
    """Added to the connector's address. It may end in a query."""
    body: JsonTemplate | None = None
    output_key: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$", max_length=100)] = "response"
    """The answer becomes http.KEY, with `ok`, `status` and `body`."""

    @field_validator("path")
    @classmethod
    def _stays_on_the_connector(cls, path: UrlTemplate | None) -> UrlTemplate | None:
        if path and _NAMES_A_HOST.match(path):
            raise ValueError("Give only a path, such as /orders. The connector names the host.")
        return path

    @model_validator(mode="after")
    def _a_body_is_posted(self) -> Self:
        if self.body and "method" not in self.model_fields_set:
            self.method = "POST"
        return self

    def outputs(self) -> Iterable[str]:
        return [f"http.{self.output_key}"]

    def run(self, turn: Turn) -> Outcome:
        # A failure that the workflow passes over must not leave an earlier answer standing.
        turn.write({self.output_key: {"ok": False}})
        about = record_of(turn.context)
        payload: Json = {
            "event": "request",
            "object": about and about[0],
            "request": {"method": self.method, "path": self._path(turn)},
            "body": turn.render(self.body) or "",
        }
        request = self.draft(turn, payload)
        request.awaited, request.lifetime = turn.run.sequence, timedelta(days=1)
        turn.effects.append(request)
        return Wait()

    def _path(self, turn: Turn) -> str:
        path: str = (turn.render(self.path) or "").strip()
        if len(path) > _LONGEST_PATH:
            raise ActionFailed(f"The path may have at most {_LONGEST_PATH:,} characters.")
        if ".." in re.split(r"[/\\]", unquote(path.partition("?")[0])):
            raise ActionFailed("The path may not climb out of the connector's address with '..'.")
        return path

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "delivery":
            return Ignore()
        outcome = signal.data
        if outcome["status"] != "sent":
            turn.write({self.output_key: {"ok": False, "status": outcome.get("code")}})
            raise ActionFailed(outcome["reason"])
        status, body = outcome.get("code", 200), _read(outcome.get("body", ""))
        turn.write({self.output_key: {"ok": True, "status": status, "body": body}})
        turn.note = {"id": outcome["id"], "status": "sent", "code": status}
        return None

    def assume(self, turn: Turn, given: Given) -> Signal | None:
        return Signal("delivery", data={"body": orjson.dumps(given.response).decode()})


def _read(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text or None
