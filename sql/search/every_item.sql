-- Number the items in order, from 1.
SELECT item, (row_number() OVER (ORDER BY item ASC))::UINTEGER AS item_id
FROM _hui_rows
GROUP BY item
-- This always holds. It lowers DuckDB's estimate, so the items are hashed, not the lines.
QUALIFY item_id > 0
