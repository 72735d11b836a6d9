-- A window whose lines have the signature of format 1 that is stored gets today's kind instead.
UPDATE $schema._extents AS stored SET signature = today.signature
FROM (
    SELECT *, $total AS total_utility
    FROM (
        SELECT
            ${groups}window_slot, hash(sum(old_digest)) AS old_signature, $signature AS signature,
            sum(basket_count) AS basket_count, sum(net)::BIGINT AS total
        FROM (
            SELECT
                ${groups}basket_count, net, hash(old_fingerprint, basket_count, decimals) AS old_digest, $digest AS digest,
                unnest(range(slot - $span + 1, slot + 1)) AS window_slot
            FROM _hui_parts, _hui_scale
        )
        GROUP BY ${groups}window_slot
    ), _hui_scale
) AS today
WHERE stored.window_slot = today.window_slot $today_is_stored AND stored.signature = today.old_signature
    AND stored.basket_count = today.basket_count AND stored.total_utility = today.total_utility AND $trusted
