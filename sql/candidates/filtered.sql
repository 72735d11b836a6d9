-- A pair enters the filter only in a partition where it reaches the quota.
SELECT _hui_filter(
    $job,
    (
        SELECT list({low: low, high: high, ordinal: ordinal, twu: twu})
        FROM (
            FROM _hui_pair_twus
            WHERE coalesce((low::BIGINT << 31 | high) IN (
                SELECT low::BIGINT << 31 | high FROM _hui_pair_twus WHERE twu >= (SELECT min(quota) FROM _hui_quotas)
            ), false)
        )
        JOIN _hui_ordinals USING (part)
    ),
    (SELECT list({scope: scope, first: first, size: size, quota: quota}) FROM _hui_quotas),
    $started
) AS answer
