# A brief command sets this before it imports any model. Models are then built on first use, and
# without reading their fields' descriptions from the source, which only schemas need.
starts_quickly = False
