"""From the source to lines of integers: paths, columns, keys, names and units."""
