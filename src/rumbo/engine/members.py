"""A project's staff, as actions see and name them."""

from dataclasses import dataclass

from pydantic import GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from rumbo.engine.model import Json, Reference
from rumbo.engine.project import Actor, World


@dataclass(frozen=True, slots=True)
class Member:
    id: int
    email: str
    name: str
    phone: str | None
    locale: str | None
    roles: list[str]
    active: bool

    @property
    def is_admin(self) -> bool:
        return "admin" in self.roles or "owner" in self.roles

    @property
    def actor(self) -> Actor:
        return Actor("member", str(self.id), self.name)


class _MemberReference(Reference):
    kind = "member"
    widget = "member"

    def find(self, world: World) -> Member | None:  # type: ignore[override]
        """None once the member has been deactivated."""
        member: Member | None = world.catalog[self.kind].get(self)
        return member

    def stand_in(self) -> Member:
        id = int(self) if self.isdigit() else 0
        return Member(id, str(self), f"Member {self}", None, None, [], active=True)


class MemberEmail(_MemberReference):
    def __new__(cls, email: str) -> "MemberEmail":
        return super().__new__(cls, email.strip().lower())


class MemberId(_MemberReference):
    """An integer in a document, and text here, like every key of the catalog."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(
            cls,
            core_schema.int_schema(ge=1),
            serialization=core_schema.plain_serializer_function_ser_schema(int),
        )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, _schema: CoreSchema, _handler: GetJsonSchemaHandler
    ) -> Json:
        return {"type": "integer", "minimum": 1, "x-widget": cls.widget}
