"""Messages with no journey around them: transactional sends and broadcasts."""
