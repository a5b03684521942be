"""Projects, their settings and their API keys."""
