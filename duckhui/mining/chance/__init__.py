"""Itemsets against chance among baskets of like size, and the bundles that beat it."""
