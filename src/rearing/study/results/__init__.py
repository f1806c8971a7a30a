"""From finished steps to tables, and publishing them."""
