"""Streams and indexes, as far as the caller's connection plans for them."""
