"""The pure core: documents, checks, filters, templates and the interpreter. No I/O, no clock."""
