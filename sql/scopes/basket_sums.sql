-- A basket's worth, its transaction utility, counts gains only, so that it bounds any itemset.
SELECT
    ${groups}basket,
    sum(greatest(units, 0))::BIGINT AS worth,
    sum(units)::BIGINT AS net
    $more
FROM _hui_lines
GROUP BY ALL
