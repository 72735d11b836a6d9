INSERT INTO $schema._changes
SELECT
    ${groups}window_slot, itemset_id, status, $utility, $previous_utility,
    CASE WHEN total > 0 THEN units::DOUBLE / total END,
    CASE WHEN previous_total > 0 THEN previous_units::DOUBLE / previous_total END
FROM _hui_changes JOIN $schema._itemsets USING (items), _hui_scale
