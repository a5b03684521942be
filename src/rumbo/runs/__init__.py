"""Executions and their runs: how people enter, move in batches and are counted."""
