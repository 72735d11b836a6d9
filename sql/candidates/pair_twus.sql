-- Once for each partition.
SELECT low.part, low.item_id AS low, high.item_id AS high, sum(low.worth)::BIGINT AS twu$more
FROM _hui_pairable AS low JOIN _hui_pairable AS high USING (basket_id)
WHERE low.item_id < high.item_id AND $in_time
GROUP BY ALL
