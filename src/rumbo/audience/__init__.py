"""The people whom workflows are about: subscribers, their tags and their events."""
