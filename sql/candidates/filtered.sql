-- A pair enters the filter only in a partition where it reaches the quota.
SELECT _hui_filter(
    $job,
    (
        SELECT list({low: low, high: high, ordinal: ordinal, twu: twu})
        FROM (FROM _hui_pair_twus SEMI JOIN (FROM _hui_pair_twus WHERE twu >= (SELECT min(quota) FROM _hui_quotas)) USING (low, high))
        JOIN _hui_ordinals USING (part)
    ),
    (SELECT list({scope: scope, first: first, size: size, quota: quota}) FROM _hui_quotas),
    $started
) AS answer
