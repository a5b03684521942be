"""Bringing subscribers in from spreadsheets, and writing them out as CSV."""
