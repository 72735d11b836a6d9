-- In dense data the near misses outnumber the results by far, and a search costs less.
SELECT scope
FROM _hui_bounded LEFT JOIN _hui_led USING (scope)
GROUP BY scope, basket_count
HAVING coalesce(sum(lines), 0) <= $most_work * (coalesce(sum(lines) FILTER (is_result), 0) + basket_count)
