"""Opens and clicks of marketing email, in projects that ask for them."""
