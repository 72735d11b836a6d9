-- A scope's count is the sum of its parts' counts, each made once however many scopes share it.
SELECT scope, items, units, support, twu
FROM (
    SELECT scope, set_id, coalesce(sum(units), 0)::BIGINT AS units, coalesce(sum(support), 0)::BIGINT AS support, coalesce(sum(twu), 0)::BIGINT AS twu
    FROM _hui_candidate_parts LEFT JOIN $counts USING (set_id, part)
    GROUP BY scope, set_id
)
JOIN _hui_sets USING (set_id)
