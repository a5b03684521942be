"""Serves the console, which `console/` builds into `static/`, and the figures on its pages."""
