"""THUI-Mine's cumulative filter and candidate join. Its counting is SQL."""
