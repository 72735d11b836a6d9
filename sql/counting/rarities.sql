-- Each of the commonest items gets a bit, which shows without a look-up whether a basket holds it.
SELECT item_id, 2147483647 - place AS commonness, CASE WHEN place < 63 THEN 1::BIGINT << place ELSE 0 END AS bit
FROM (SELECT item_id, row_number() OVER (ORDER BY count(*) DESC) - 1 AS place FROM _hui_cells GROUP BY item_id)
