"""Files as users have them and want them."""
