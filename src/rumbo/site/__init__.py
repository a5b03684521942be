"""The public face: landing page, manual, blog, legal pages and status."""
