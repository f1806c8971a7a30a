"""The files that a corpus may come in, streamed as utterances."""
