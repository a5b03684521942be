from sqlalchemy import JSON, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, required, tenant_table

# Both are in the system project.
tenant_table("platform_settings", required("settings", JSON), PrimaryKeyConstraint("project_id"))

# Troubles that the operator has been told of, so that each is told once.
tenant_table(
    "open_alerts",
    required("subject", Text),
    required("created_at", Instant, "now()"),
    PrimaryKeyConstraint("project_id", "subject"),
)
