CREATE VIEW $schema.itemsets AS
SELECT $fact_groups window_start, window_end, complete, itemset, utility, support, share, $labels itemset_id, _itemsets.name
FROM $local._results AS fact
JOIN $local._frames AS frame ON fact.window_slot = frame.window_slot $fact_in_frame
JOIN $local._itemsets USING (itemset_id);

CREATE VIEW $schema.latest AS
SELECT $fact_groups window_start, window_end, complete, itemset, utility, support, share, $labels itemset_id, _itemsets.name
FROM $local._results AS fact
JOIN (
    FROM $local._frames QUALIFY row_number() OVER ($each_period ORDER BY complete DESC, window_slot DESC) = 1
) AS frame ON fact.window_slot = frame.window_slot $fact_in_frame
JOIN $local._itemsets USING (itemset_id);

CREATE VIEW $schema.itemset_items AS
SELECT $fact_groups window_start, window_end, complete, itemset_id, _itemsets.name, unnest(itemset) AS item, $label unnest(item_utilities) AS utility
FROM $local._results AS fact
JOIN $local._frames AS frame ON fact.window_slot = frame.window_slot $fact_in_frame
JOIN $local._itemsets USING (itemset_id);

CREATE VIEW $schema.changes AS
SELECT
    $fact_groups window_start, window_end, complete, itemset, status, utility,
    CASE WHEN follows THEN previous_utility END AS previous_utility,
    share,
    CASE WHEN follows THEN previous_share END AS previous_share,
    $labels itemset_id, _itemsets.name
FROM $local._changes AS fact
JOIN (
    SELECT *, lag(window_slot) OVER ($each_period ORDER BY window_slot ASC) = window_slot - 1 AS follows FROM $local._frames
) AS frame ON fact.window_slot = frame.window_slot $fact_in_frame
JOIN $local._itemsets USING (itemset_id);

CREATE VIEW $schema.windows AS
SELECT $fact_groups window_start, window_end, coalesce(basket_count, 0) AS basket_count, coalesce(total_utility, 0::$utility_type) AS total_utility, complete
FROM $local._frames AS frame
$keep_empty JOIN $local._extents AS fact ON fact.window_slot = frame.window_slot $fact_in_frame;
