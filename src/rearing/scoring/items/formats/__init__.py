"""The files that items and sentences come in."""
