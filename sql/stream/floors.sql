-- A partition is searched at a little under its share of the threshold. Under the worth of a
-- basket or two, nearly every subset of that basket would be found.
SELECT
    part, digest, basket_count, stored.floor IS NOT NULL AS is_searched,
    coalesce(stored.floor, least(greatest(ceil($lowered * share), $baskets * richest::HUGEINT, 1), $beyond)::BIGINT) AS floor
FROM (
    SELECT part, min(share) AS share
    FROM (
        SELECT part, min_units * (worth / greatest(sum(worth) OVER (PARTITION BY scope), 1)) AS share
        FROM (SELECT scope, min_units FROM _hui_scopes) JOIN _hui_scope_parts USING (scope) JOIN _hui_parts USING (part)
    )
    GROUP BY part
)
JOIN _hui_digests USING (part)
LEFT JOIN $schema._floors AS stored USING (digest)
