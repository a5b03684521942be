"""Who a person is: Segment's tracking API, subscriber tokens, export and erasure."""
