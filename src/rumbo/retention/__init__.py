"""Removing old history in small steps, and keeping what rules and reports still need of it."""
