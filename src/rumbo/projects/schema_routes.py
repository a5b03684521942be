from typing import Any

from rumbo.engine.project import ProjectSettings
from rumbo.projects.routes import Reading
from rumbo.web.routing import api_router

router = api_router("Project")


@router.get("/project/settings-schema")
async def get_settings_schema(_tx: Reading) -> dict[str, Any]:
    """The JSON schema of a project's `settings`, from which the console draws their form."""
    return ProjectSettings.model_json_schema()
