"""What is made of the tests' items: accuracy, mean scores, groups, ratings and trends."""
