"""What WhatsApp's error codes mean. Its HTTP statuses and its sentences cannot be relied on."""

from datetime import timedelta

from rumbo.engine.model import Json
from rumbo.providers.base import Broken, Outcome, Rejected, Retry, Throttled

_PASSING = {1, 2, 131000, 131016, 133004}
_THROTTLED = {4, 80007, 130429, 131057}
_PAIR_RATE = 131056
# By the try that was refused, as Meta advises.
_PAIR_WAITS = {tries: timedelta(seconds=4 ** (tries - 1)) for tries in range(1, 5)}
_BROKEN = {
    **dict.fromkeys((0, 190), "The access token has expired or is not valid"),
    **dict.fromkeys((3, 10, 131005, *range(200, 300)), "The access token lacks a permission"),
    **dict.fromkeys((368, 131031), "Meta has restricted this WhatsApp account"),
    **dict.fromkeys((131045, 133010), "This phone number is not registered with WhatsApp"),
    131042: "The WhatsApp account has a problem with its payment method",
    131048: "Meta is limiting this number, as too many people reported its messages",
    131064: "The WhatsApp account has reached its messaging limit",
}
_CAUSES = {
    **_BROKEN,
    **dict.fromkeys(_PASSING, "WhatsApp is having trouble"),
    **dict.fromkeys(_THROTTLED, "WhatsApp is asking for fewer messages"),
    **dict.fromkeys((132012, 132018), "A variable does not have the form that the template needs"),
    _PAIR_RATE: "Too many messages have gone to this contact in a short time",
    131026: "This number cannot receive WhatsApp messages",
    131047: "The contact has not written in the last 24 hours, so only a template can be sent",
    131050: "The contact has asked for no more marketing messages",
    131049: "Meta is holding back marketing messages to this contact for now",
    130472: "Meta does not deliver marketing messages to this contact",
    131021: "A number cannot write to itself",
    131030: "This contact is not on the test number's list of recipients",
    130497: "This account may not write to the contact's country",
    131062: "This message needs the contact's phone number, which they have not shared",
    132000: "The template has more or fewer variables than were given",
    132001: "There is no approved template of that name in that language",
    132005: "With its variables filled in, the template is too long",
    132007: "The template goes against WhatsApp's policy",
    132015: "Meta has paused this template",
    132016: "Meta has disabled this template",
}


def explain(error: Json) -> str:
    code = error.get("code")
    details = (error.get("error_data") or {}).get("details") or error.get("message", "no reason")
    cause = _CAUSES.get(code) if isinstance(code, int) else None
    return f"{cause or f'WhatsApp refused: {str(details)[:300]}'} (code {code})."


def is_passing(error: Json) -> bool:
    return error.get("code") in (*_PASSING, *_THROTTLED, _PAIR_RATE)


def judge(error: Json, status: int, after: timedelta | None) -> Outcome:
    code, reason = error["code"], explain(error)
    if code in _BROKEN:
        return Broken(reason, code=status)
    if code in _THROTTLED:
        return Throttled(reason, after, code=status)
    # The pair rate is about one contact, so the others must not wait for it.
    if code == _PAIR_RATE:
        return Retry(reason, after, schedule=_PAIR_WAITS.get, code=status)
    if code in _PASSING:
        return Retry(reason, after, code=status)
    return Rejected(reason, code=status)
