from dataclasses import replace
from functools import cached_property
from typing import Self

import orjson
from pydantic import Field, field_validator, model_validator

from rumbo.engine.action import Preset
from rumbo.engine.messages import MessageAction
from rumbo.engine.model import Json
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.templates import Content, Fields, Template

_NO_DEVICE = "The person has no device to push to."
_BEST_FIRST = ("sent", "dead", "skipped")


class SendPush(MessageAction):
    """Push to all of a person's devices. The run goes on when each has been sent or has failed."""

    action_type = "comms.send_push"
    label = "Send push"
    channel = "push"
    on_error = "continue"
    reads = ("subscriber.devices",)
    input_requirements = ["subscriber.external_id"]
    presets = [
        Preset(id="send_push", label="Send push", icon="bell", config={"title": "", "body": ""})
    ]

    title: Template | None = None
    body: Template | None = None
    image: Template | None = None
    """The address of a picture."""
    link: Template | None = None
    """What a tap opens: a web address, or a deep link that your app reads from `data.link`."""
    data: Fields = Field(default_factory=dict)
    """For your app. Each value arrives as text."""

    @field_validator("data")
    @classmethod
    def _not_reserved(cls, data: Json) -> Json:
        for name in data:
            if name in ("from", "message_type", "notification") or name.startswith(
                ("google", "gcm")
            ):
                raise ValueError(f"Firebase keeps the name '{name}' for itself.")
        return data

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.title is None and self.body is None:
            raise ValueError("Give a title, a body or both.")
        return self

    @cached_property
    def content(self) -> Content:
        parts = {"title": self.title, "body": self.body, "image": self.image, "link": self.link}
        return Content({name: part for name, part in parts.items() if part is not None})

    def run(self, turn: Turn) -> Outcome:
        data = {
            name: value if isinstance(value, str) else orjson.dumps(value).decode()
            for name, value in turn.render(self.data).items()
        }
        push = self.draft(turn, content=self.content)
        devices = turn.context.get("subscriber", {}).get("devices")
        if not devices:
            self.send(turn, push, None)
            push.skipped = _NO_DEVICE
            raise ActionFailed(_NO_DEVICE)
        for device in devices:
            payload = {"platform": device["platform"], "kind": device["kind"], "data": data}
            self.send(turn, replace(push, payload=payload), device["token"])
        return Wait(memo={"left": len(devices)} if len(devices) > 1 else None)

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        """It has failed only if it reached none of the devices."""
        memo = turn.run.memo
        if signal.kind != "delivery" or memo is None:
            return super().resume(turn, signal)
        heard = (memo.get("best", signal.data), signal.data)
        best = min(heard, key=lambda data: _BEST_FIRST.index(data["status"]))
        if memo["left"] > 1:
            return Wait(memo={"left": memo["left"] - 1, "best": best})
        return super().resume(turn, replace(signal, data=best))
