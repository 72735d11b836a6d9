SELECT basket_id, part, worth, item, units
FROM _hui_lines AS line
-- The condition always holds. It lowers DuckDB's estimate, so the baskets are hashed, not the lines.
JOIN (FROM $baskets WHERE abs(worth) = worth) AS home ON line.basket = home.basket $same_group
WHERE $in_time
