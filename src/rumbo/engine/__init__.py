"""The pure core: documents, checks, filters, templates and the interpreter. No I/O, no clock."""

# Whether models take their fields' descriptions from the source, as schemas need. That is slow, so
# a command that shows no schema turns it off before it imports any model.
describes_fields = True
