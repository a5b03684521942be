"""Fails if the source defines a function, class or constant that nothing in it uses."""

import re
import sys

from vulture import Vulture

# Any other decorator registers its function somewhere.
PASSIVE = re.compile(r"@(cache|lru_cache|cached_property|property|\w+method|\w*contextmanager)\b")
# Defining a class here registers it.
REGISTRIES = {"actions", "triggers", "providers"}
CALLED_BY_LIBRARIES = {
    "capture_signals",
    "entrypoints_below_capacity_limits",
    "get_route_handler",
    "ignore_aliases",
    "render_to_output",
}


def is_dead(item):
    if item.name in CALLED_BY_LIBRARIES or "migrations" in item.filename.parts:
        return False
    if item.typ in ("variable", "attribute"):
        # Fields of models are read by serialisers.
        return item.name.isupper()
    if item.typ == "class":
        return item.filename.parent.name not in REGISTRIES
    first_line = item.filename.read_text().splitlines()[item.first_lineno - 1].strip()
    return not first_line.startswith("@") or bool(PASSIVE.match(first_line))


finder = Vulture()
finder.scavenge(["src", "scripts"])
dead = [item.get_report() for item in finder.get_unused_code() if is_dead(item)]
sys.exit("\n".join(dead) or 0)
