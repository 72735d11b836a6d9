"""Streams and indexes: results and baskets kept in the user's database."""
