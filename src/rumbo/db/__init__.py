"""PostgreSQL: connections, tenancy, migrations and the embedded server."""
