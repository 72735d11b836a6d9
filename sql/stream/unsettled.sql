SELECT min(first), max(last)
FROM (
    -- A basket that has a changed line now.
    SELECT min($block) AS first, max($block) AS last FROM _hui_rows WHERE basket IN (FROM $baskets)
    UNION ALL
    -- One that had. A purged block counts only if its baskets went on after it.
    SELECT block + (block NOT IN (SELECT block FROM _hui_blocks))::INTEGER, last_block
    FROM $schema._pieces AS piece
    ASOF JOIN (SELECT block AS changed FROM _hui_changed_blocks) ON piece.block <= changed
    WHERE changed <= last_block
)
WHERE first <= last
