(
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
        '[HUI-DATA] group_by column ', $name, ' is NULL on some lines of basket ', min(basket)::VARCHAR,
        ' and set on others: fill it in on every line, such as with max(...) OVER (PARTITION BY the basket).'
    )) END
    FROM (SELECT basket FROM _hui_unchecked_sums GROUP BY basket HAVING count($group) BETWEEN 1 AND count(*) - 1)
)
