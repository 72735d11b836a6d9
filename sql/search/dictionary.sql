-- Join this last, with LEFT JOIN ... ON true. DuckDB would move a cross join under a hash join,
-- which copies the whole list for every row.
SELECT list(item ORDER BY item_id ASC) AS item_values
FROM _hui_items
