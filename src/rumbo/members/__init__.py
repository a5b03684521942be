"""The people who run a project: their roles, how they sign in, and what they changed."""
