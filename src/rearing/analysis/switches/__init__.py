"""What the switches of word order do to a loss: each alone, in pairs, and all together."""
