"""Workflow definitions: drafts, publishing and immutable versions."""
