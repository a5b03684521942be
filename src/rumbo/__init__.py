"""Rumbo: a workflow engine for campaigns, conversations, approvals and webhooks."""
