-- As sql/windows/parts.sql, from the stored sums.
SELECT *, (sum(basket_count) OVER (ORDER BY $order ROWS UNBOUNDED PRECEDING) - basket_count)::UINTEGER AS part
FROM (
    SELECT
        ${groups}slot, sum(basket_count)::BIGINT AS basket_count, sum(net) AS net, sum(worth) AS worth, max(richest) AS richest,
        min(first_ts) AS first_ts, max(last_ts) AS last_ts, sum(fingerprint) AS fingerprint,
        min(block) AS first_block, max(block) AS last_block
    FROM $schema._pieces
    GROUP BY ALL
)
