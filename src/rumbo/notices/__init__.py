"""Notices for members: the console's bell."""
