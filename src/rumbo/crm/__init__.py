"""Leads, groups, and the sellers who look after them."""
