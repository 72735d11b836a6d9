SELECT item, (row_number() OVER (ORDER BY item ASC))::UINTEGER AS item_id
FROM (SELECT DISTINCT item FROM _hui_rows)
