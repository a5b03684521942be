"""Ready-made workflows to start from. Each file in `gallery/` is one."""

from copy import deepcopy
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import Field
from ruamel.yaml import YAML

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json, Key, Model, example
from rumbo.errors import Conflict, Invalid, NotFound, did_you_mean
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import save_draft
from rumbo.workflows.routes import Reading, Workflow, Writing, get_workflow

router = api_router("Workflows")


class WorkflowTemplate(Answer):
    id: str
    title: str
    description: str
    category: Literal["conversation", "campaign"]
    needs: str
    """What the project must have before it is published."""
    takes_sellers: bool = False
    document: dict[str, Any]
    companions: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Workflows that it starts, by what their keys end in."""


class TemplateUse(Model):
    model_config = example({"key": "leads", "sellers": ["ana@example.com"]})

    key: Key = Field(max_length=80)
    sellers: list[str] = Field(default_factory=list, max_length=500)
    """The emails of the members who take turns, where it assigns sellers."""


@cache
def _gallery() -> dict[str, WorkflowTemplate]:
    folder = files(__package__).joinpath("gallery")
    sources = {file.name.removesuffix(".yaml"): file.read_bytes() for file in folder.iterdir()}
    read = YAML(typ="safe").load
    return {id: WorkflowTemplate(id=id, **read(sources[id])) for id in sorted(sources)}


def _filled_in(document: Json, key: str, seller_ids: list[int]) -> Json:
    document = deepcopy(document)
    for action in (action for step in document["steps"] for action in step["actions"]):
        config = action["config"]
        for field in config.keys() & {"employee_ids", "recipient_employee_ids"}:
            config[field] = seller_ids
        if "workflow" in config:
            config["workflow"] = f"{key}-{config['workflow']}"
    return document


async def _ids_of(tx: Tx, emails: list[str]) -> list[int]:
    rows = await tx.fetch(
        "SELECT email, id FROM members WHERE project_id = current_project() AND active"
    )
    ids = {row["email"]: row["id"] for row in rows}
    try:
        return [ids[email.strip().lower()] for email in emails]
    except KeyError as missing:
        raise Invalid.at("sellers", f"There is no active member {missing}.") from None


@router.get("/workflow-templates")
async def list_workflow_templates(_tx: Reading) -> Page[WorkflowTemplate]:
    return Page(items=list(_gallery().values()))


@router.post("/workflow-templates/{id}/drafts", status_code=201)
async def use_workflow_template(tx: Writing, id: str, use: TemplateUse) -> Page[Workflow]:
    """Saves it as a new draft, followed by those of the workflows that it starts."""
    if (template := _gallery().get(id)) is None:
        raise NotFound(f"There is no workflow template '{id}'.{did_you_mean(id, _gallery())}")
    companions = {f"{use.key}-{end}": document for end, document in template.companions.items()}
    documents = {use.key: template.document, **companions}
    seller_ids = await _ids_of(tx, use.sellers)
    for key, document in documents.items():
        try:
            await save_draft(tx, key, _filled_in(document, use.key, seller_ids), revision=0)
        except Conflict:
            raise Conflict(f"There is already a workflow '{key}'. Choose another key.") from None
    return Page(items=[await get_workflow(tx, key) for key in documents])
