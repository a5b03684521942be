"""Journey controls: events that reach live runs, digests, goals, quiet hours and caps."""
