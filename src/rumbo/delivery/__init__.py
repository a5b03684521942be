"""The one outbox, and the connectors through which everything leaves."""
