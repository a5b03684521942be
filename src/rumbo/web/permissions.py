"""What a key or a member may do. Each feature declares its own permissions."""

from typing import Literal

from pydantic import BaseModel

BuiltInRole = Literal["viewer", "editor", "admin", "owner"]


class Permission(BaseModel):
    name: str
    description: str
    role: BuiltInRole
    """The lowest built-in role that holds it."""
    applies_to: Literal["console", "api", "both"]
    public: bool
    """Whether it lies under the ceiling of a key that ships inside an app."""


PERMISSIONS: dict[str, Permission] = {}


def permission(
    name: str,
    description: str,
    role: BuiltInRole,
    applies_to: Literal["console", "api", "both"] = "both",
    public: bool = False,
) -> Permission:
    PERMISSIONS[name] = Permission(
        name=name, description=description, role=role, applies_to=applies_to, public=public
    )
    return PERMISSIONS[name]
