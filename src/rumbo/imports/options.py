from pydantic import Field

from rumbo.engine.model import Model, example
from rumbo.engine.project import Country
from rumbo.engine.subscriber import Tags
from rumbo.imports.columns import Mapping
from rumbo.imports.formats import Format


class ImportOptions(Model):
    model_config = example({"mapping": {"Socio": "external_id", "Notas": None}, "tags": ["fair"]})

    mapping: Mapping = Field(default_factory=dict)
    """Corrections, by heading: a field, `attributes.NAME`, or null to leave the column out."""
    formats: dict[str, Format] = Field(default_factory=dict)
    """By heading, how an attribute's values are written. By default, the one way that fits all."""
    country: Country | None = None
    """Where national phone numbers are from. By default, the project's country."""
    tags: Tags = Field(default_factory=list)
    """Added to everyone in the file."""
    unsubscribe: bool = False
    """Whether everyone in the file has opted out."""
    start_workflows: bool = False
