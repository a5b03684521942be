"""An app's first week: people sign up each day, are welcomed at nine, and some get going."""

from itertools import product
from pathlib import Path
from random import Random

from rumbo.demo.client import Client
from rumbo.engine.model import Json
from rumbo.engine.scalars import fold
from rumbo.engine.yaml import read_yaml

_NAMES = ("Ana", "Bruno", "Carmen", "Diego", "Elena", "Felipe", "Gloria", "Hugo", "Inés", "Jorge")
_SURNAMES = (
    *("Aguilar", "Barrios", "Castillo", "Duarte", "Estrada", "Fuentes", "Girón", "Herrera"),
    *("Ibarra", "Juárez", "Lemus", "Molina", "Navarro", "Orellana", "Paz", "Reyes"),
)
_ZONES = ("America/Guatemala", "Europe/Madrid", "America/Mexico_City", "America/Bogota")
_PLANS = ("free", "free", "free", "pro", "pro", "team")
_SIGN_UPS_BY_DAY = (11, 15, 19, 16, 23, 14, 20)


async def start_onboarding(api: Client) -> str:
    """Returns the external id of someone who has got nothing."""
    dice = Random(1)
    document = read_yaml(Path(__file__).with_suffix(".yaml").read_bytes())
    await api.put("/topics/tips", {"name": "Tips", "description": "How to get more done."})
    await api.publish("onboarding", document)
    names = list(product(_NAMES, _SURNAMES))
    dice.shuffle(names)
    people = [_person(dice, number, *name) for number, name in enumerate(names, start=1001)]
    ids = [person["external_id"] for person in people]
    unreached, signed_up = ids[0], 0
    for count in _SIGN_UPS_BY_DAY:
        today = slice(signed_up, signed_up := signed_up + count)
        await api.post("/subscribers/batch", {"subscribers": people[today]})
        for id in ids[today]:
            if id == unreached:
                await api.put(f"/subscribers/{id}/consent", {"subscribed": False})
            elif dice.random() < 0.8:
                device = {"token": f"demo-{id}", "platform": dice.choice(["ios", "android"])}
                await api.post(f"/subscribers/{id}/devices", device)
        await _report(api, "signed_up", ids[today])
        await api.post("/clock", {"advance_seconds": 24 * 3600})
        await _report(api, "project_created", dice.sample(ids[1:signed_up], signed_up // 12))
    # Customers from before the journey, over whom it can be rehearsed and started.
    earlier = [person | {"tags": ["imported"]} for person in people[signed_up:]]
    await api.post("/subscribers/batch", {"subscribers": earlier})
    # A second version, so that there are runs to move.
    document["steps"][0]["actions"][3]["config"]["duration"] = 2
    await api.publish("onboarding", document)
    return str(unreached)


def _person(dice: Random, number: int, name: str, surname: str) -> Json:
    return {
        "external_id": f"customer-{number}",
        "email": fold(f"{name}.{surname}@example.com"),
        "name": f"{name} {surname}",
        "timezone": dice.choice(_ZONES),
        "attributes": {"plan": dice.choice(_PLANS)},
    }


async def _report(api: Client, name: str, ids: list[str]) -> None:
    await api.post("/events/batch", {"events": [{"name": name, "subscriber": id} for id in ids]})
