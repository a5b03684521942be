"""Who does not want to be written to: opt-outs, suppressed addresses and the preference page."""
