"""Questions to people: opening them, deciding, and what follows from the decision."""
