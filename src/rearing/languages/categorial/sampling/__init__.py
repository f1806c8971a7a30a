"""Drawing a language's sentences and minimal pairs."""
