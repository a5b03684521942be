"""What all routes share: access, request bodies, idempotency, errors and paging."""
