from sqlalchemy import JSON, BigInteger, Boolean, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, tenant_table

# In the system project. Each project's row holds a copy of its own, so checks need no query.
tenant_table(
    "plans",
    required("key", Text),
    required("terms", JSON),
    PrimaryKeyConstraint("project_id", "key"),
)

# Kept only for projects that have a plan.
tenant_table(
    "usage",
    required("measure", Text),
    required("period", Text),
    required("amount", BigInteger),
    PrimaryKeyConstraint("project_id", "measure", "period"),
)

# The local copy of Stripe's.
tenant_table(
    "subscriptions",
    required("stripe_id", Text),
    required("customer", Text),
    required("status", Text),
    required("price", Text),
    optional("period_ends_at", Instant),
    required("cancelling", Boolean),
    required("created_at", Instant),
    PrimaryKeyConstraint("project_id", "stripe_id"),
)
