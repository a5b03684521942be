"""The feature folders. Importing a module registers its jobs, effects and listeners."""

import pkgutil
from types import ModuleType

import rumbo
from rumbo.discovery import import_folder

_NOT_FEATURES = ("cli", "db", "demo")
FEATURES = sorted(
    folder.name
    for folder in pkgutil.iter_modules(rumbo.__path__)
    if folder.ispkg and folder.name not in _NOT_FEATURES
)


def load_features(routes: bool = False) -> list[ModuleType]:
    """Workers leave out the routes, and only migrations need the tables."""

    def skip(name: str) -> bool:
        return name == "tables" or (name.endswith("routes") and not routes)

    return [module for folder in FEATURES for module in import_folder(f"rumbo.{folder}", skip)]
