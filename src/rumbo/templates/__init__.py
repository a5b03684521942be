"""Email templates and layouts: their versions, previews and test sends."""
