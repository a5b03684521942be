"""Running Rumbo for others: the system project's workflows, sign-up, alerts and support."""
