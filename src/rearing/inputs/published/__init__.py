"""Published data sets: where they are kept, and fetching them."""
