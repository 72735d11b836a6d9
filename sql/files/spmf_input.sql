-- SPMF looks for names only if the very first line announces them.
SELECT 0 AS place, '@CONVERTED_FROM_TEXT' AS line FROM (FROM _hui_names WHERE name IS NOT NULL LIMIT 1)
UNION ALL
SELECT item_id, concat('@ITEM=', number, '=', regexp_replace(name, '[\r\n]', ' ', 'g')) FROM _hui_names WHERE name IS NOT NULL
UNION ALL
SELECT 1::BIGINT << 33, concat('# Utilities are in units of 1e-', decimals, '.') FROM _hui_scale WHERE decimals > 0
UNION ALL
SELECT
    (1::BIGINT << 33) + row_number() OVER (ORDER BY basket ASC),
    concat_ws(':', string_agg(number, ' ' ORDER BY number ASC), sum(greatest(units, 0)), string_agg(units, ' ' ORDER BY number ASC))
FROM _hui_spmf_cells
GROUP BY basket
UNION ALL
-- The largest sum that a miner forms is that of all the baskets with one item.
SELECT NULL, error(concat(
    'SPMF adds in 32 bits, but the baskets of one item come to ', max(worth), ' units, more than 2147483647: ',
    'use a coarser utility, such as round(utility) or round(utility / 1000).'
))
FROM (SELECT sum(worth) AS worth FROM _hui_spmf_cells GROUP BY number)
HAVING max(worth) > 2147483647
