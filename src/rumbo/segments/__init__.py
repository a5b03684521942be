"""Segments: who matches a filter, kept current as data changes and time passes."""
