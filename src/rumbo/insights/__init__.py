"""Looking back: why something happened to one person, and how a workflow is doing."""
