"""Workflows as files: reading, checking and testing them, with no server."""
