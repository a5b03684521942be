"""What a key or a member may do. Each feature declares its own permissions."""

from typing import Literal

from pydantic import BaseModel

# Every member is at the first level; the others are the built-in roles.
Level = Literal["member", "viewer", "editor", "admin", "owner"]


class Permission(BaseModel):
    name: str
    description: str
    role: Level
    """The lowest built-in role that holds it."""
    applies_to: Literal["console", "api", "both"]
    public: bool
    """Whether it lies under the ceiling of a key that ships inside an app."""
    routine: bool
    """Keys use it all day long, so the audit log records only what members do with it."""
    audited: bool
    """False where the feature keeps a log of its own, by its own rules."""


PERMISSIONS: dict[str, Permission] = {}


def permission(
    name: str,
    description: str,
    role: Level,
    applies_to: Literal["console", "api", "both"] = "both",
    public: bool = False,
    routine: bool = False,
    audited: bool = True,
) -> Permission:
    PERMISSIONS[name] = Permission(
        name=name,
        description=description,
        role=role,
        applies_to=applies_to,
        public=public,
        routine=routine or public,
        audited=audited,
    )
    return PERMISSIONS[name]
