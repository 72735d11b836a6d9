"""Streams: the result of hui_windows, stored and kept current."""
