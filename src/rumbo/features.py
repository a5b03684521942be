"""The feature folders. Importing a module registers its jobs, effects and listeners."""

from types import ModuleType

from rumbo.discovery import import_folder

# From the bottom up: each may import those before it.
FEATURES = ("work", "web", "projects", "audience", "workflows", "runs", "delivery")


def load_features(routes: bool = False) -> list[ModuleType]:
    """Workers leave out the routes, and only migrations need the tables."""

    def skip(name: str) -> bool:
        return name == "tables" or (name.endswith("routes") and not routes)

    folders = ("actions", "triggers", "providers", *FEATURES)
    return [module for folder in folders for module in import_folder(f"rumbo.{folder}", skip)]
