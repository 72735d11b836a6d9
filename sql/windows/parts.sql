-- A slot is the number of a partition. Only those with baskets have a row here.
SELECT ${groups}slot, part, count(*) AS basket_count, sum(net) AS net $more
FROM _hui_baskets
GROUP BY ALL
