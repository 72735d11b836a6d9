"""COUI-Mine: the depth-first search of one tree for each item. Start at `search.py`."""
