SELECT part, slot, row_number() OVER (ORDER BY part ASC) - 1 AS ordinal
FROM _hui_parts
