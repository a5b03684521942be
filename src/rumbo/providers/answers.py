"""Reading what a provider's API answers."""

import orjson

from rumbo.engine.model import Json
from rumbo.providers.base import Broken, Retry
from rumbo.providers.network import Response, Unreachable


def json_of(answer: Response) -> Json:
    """Empty unless it is a JSON object: a proxy in between may answer with anything."""
    try:
        said = orjson.loads(answer.body)
    except ValueError:
        return {}
    return said if isinstance(said, dict) else {}


def no_answer(error: Unreachable) -> Retry | Broken:
    """A provider that cannot be reached at all is no message's fault, so it costs none a try."""
    if error.may_have_arrived:
        return Retry(str(error), may_have_arrived=True)
    return Broken(str(error))
