"""How work reaches workers: lanes, chores, the sweep and the clock of test projects."""
