"""The building blocks of documents and configs."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    RootModel,
)
from pydantic_core import CoreSchema, core_schema

from rumbo.engine import starts_quickly
from rumbo.errors import did_you_mean

T = TypeVar("T")
Json = dict[str, Any]


class Model(BaseModel):
    """Refuses unknown fields, so that a misspelt one is not silently ignored."""

    model_config = ConfigDict(
        extra="forbid",
        use_attribute_docstrings=not starts_quickly,
        defer_build=starts_quickly,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


class Marked(str):
    """Text with a meaning. Checks find it in a config by type, and forms by `x-widget`."""

    widget: ClassVar[str]
    max_length: ClassVar[int] = 500

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> CoreSchema:
        text = core_schema.str_schema(min_length=1, max_length=cls.max_length)
        return core_schema.no_info_after_validator_function(cls, text)

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> Json:
        return {**handler(schema), "x-widget": cls.widget}

    def __deepcopy__(self, _memo: object) -> Self:
        return self


class StepId(Marked):
    widget = "step"


class Reference(Marked):
    """The key of something in the project, which publishing looks up in the catalog."""

    kind: ClassVar[str]

    def borrowed(self, entry: Any) -> list[Any]:
        """What its entry in the catalog adds to the config: templates that are kept apart."""
        return []

    def stand_in(self) -> Any:
        """Its entry in the catalog where there is no project to ask, as in a scenario."""
        return None


def find(value: object, wanted: type[T], at: str = "") -> Iterator[tuple[str, T]]:
    """Every value of a type inside a config, with the dotted name of its field."""
    if isinstance(value, wanted):
        yield at.removeprefix("."), value
    if isinstance(value, RootModel):
        yield from find(value.root, wanted, at)
    elif isinstance(value, BaseModel):
        for name in type(value).model_fields:
            yield from find(getattr(value, name), wanted, f"{at}.{name}")
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from find(item, wanted, f"{at}.{key}")


def example(value: Json) -> ConfigDict:
    """The config of a model that the API's description shows with this example."""
    return ConfigDict(json_schema_extra={"examples": [value]})


def widget(name: str) -> Any:
    """Names the form control for a field whose type does not already say."""
    return Field(json_schema_extra={"x-widget": name})


@cache
def _zones() -> dict[str, str]:
    names = files("tzdata").joinpath("zones").read_text("utf-8").split()
    return {zone.lower(): zone for zone in names if zone != "Factory"}


def _known_zone(name: str) -> str:
    if zone := _zones().get(name.strip().lower()):
        return zone
    hint = did_you_mean(name, _zones().values())
    raise ValueError(f"'{name}' is not an IANA time zone, such as America/Guatemala.{hint}")


def _plain_name(text: str) -> str:
    if not (name := text.strip()):
        raise ValueError("This cannot be blank.")
    return name


Zone = Annotated[str, Field(max_length=64), AfterValidator(_known_zone)]
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=100)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_plain_name)]
