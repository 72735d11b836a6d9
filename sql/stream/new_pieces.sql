INSERT INTO $schema._pieces
SELECT ${groups}slot, $block, max($last_block), count(*), sum(net), sum(worth), max(worth), min(ts), max(ts), sum(fingerprint)
FROM $baskets
GROUP BY ALL
