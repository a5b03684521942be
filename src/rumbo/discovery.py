"""Finding modules by folder, so that adding a file is all it takes to add a part."""

import importlib
import pkgutil
from collections.abc import Callable
from types import ModuleType


def import_folder(package: str, skip: Callable[[str], bool] = lambda _: False) -> list[ModuleType]:
    folder = importlib.import_module(package).__path__
    names = sorted(module.name for module in pkgutil.iter_modules(folder))
    return [importlib.import_module(f"{package}.{name}") for name in names if not skip(name)]
