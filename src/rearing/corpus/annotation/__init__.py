"""Words with their tags and trees, from a spaCy pipeline or a treebank, and the cache of them."""
