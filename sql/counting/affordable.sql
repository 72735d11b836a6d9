-- Refuse before the work starts if it would look up too many items.
FROM _hui_wanted
WHERE (
    SELECT CASE WHEN sum(baskets * members) > $most_lookups THEN error($message) ELSE true END
    FROM (SELECT part, low, high, count(*) AS baskets FROM ($anchored) GROUP BY ALL)
    JOIN (SELECT part, low, high, sum(size - 1) AS members FROM _hui_wanted WHERE size > 2 GROUP BY ALL) USING (part, low, high)
)
