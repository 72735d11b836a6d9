-- name: tables
-- Items keep their numbers, and itemsets their ids, for as long as the stream lives.
CREATE TABLE $schema._items (item_id UINTEGER, item $item_type, label VARCHAR);
CREATE TABLE $schema._itemsets (itemset_id BIGINT, items UINTEGER[], itemset $item_type[], labels VARCHAR[], name VARCHAR);
-- Every window, and for each group the sums of those that have baskets.
CREATE TABLE $schema._frames ($period_columns window_slot BIGINT, window_start $bound_type, window_end $bound_type, complete BOOLEAN);
CREATE TABLE $schema._extents ($group_columns window_slot BIGINT, basket_count BIGINT, total_utility $utility_type, signature UBIGINT);
-- Each window's itemsets, and how they differ from those of the window before.
CREATE TABLE $schema._results ($group_columns window_slot BIGINT, itemset_id BIGINT,
    utility $utility_type, support BIGINT, share DOUBLE, item_utilities $utility_type[] $added_columns);
CREATE TABLE $schema._changes ($group_columns window_slot BIGINT, itemset_id BIGINT, status VARCHAR,
    utility $utility_type, previous_utility $utility_type, share DOUBLE, previous_share DOUBLE $support_columns $added_columns);
-- What a purge would remove first: the partitions with baskets, or the baskets of the first one.
CREATE TABLE $schema._landmarks ($landmark_columns);
-- For windows by time, what the source held at the last refresh. See store/stream/detection.py.
-- `worth` is the sum of the transaction utilities, and `richest` the largest.
CREATE TABLE $schema._blocks (block BIGINT, line_count BIGINT, fingerprint HUGEINT);
CREATE TABLE $schema._pieces ($group_columns slot BIGINT, block BIGINT, last_block BIGINT, basket_count BIGINT,
    net BIGINT, worth BIGINT, richest BIGINT, first_ts $ts_type, last_ts $ts_type, fingerprint HUGEINT);
-- The newest partitions. Each goes by a digest of its lines, so an edit leaves nothing stale.
-- _floors holds their local thresholds, and _leaders their locally high-utility itemsets.
CREATE TABLE $schema._counts (digest UBIGINT, items UINTEGER[], units BIGINT, support BIGINT, twu BIGINT, member_units BIGINT[]);
CREATE TABLE $schema._floors (digest UBIGINT, floor BIGINT);
CREATE TABLE $schema._leaders (digest UBIGINT, items UINTEGER[], units BIGINT, support BIGINT);
-- THUI-Mine's own state. `gain` is a pair's utility without losses, and _paired lists the partitions counted.
CREATE TABLE $schema._pair_twus (digest UBIGINT, low UINTEGER, high UINTEGER, twu BIGINT, gain BIGINT);
CREATE TABLE $schema._paired (digest UBIGINT);
CREATE TABLE $schema._filter ($group_columns window_slot BIGINT, low UINTEGER, high UINTEGER, start_slot BIGINT, twu $utility_type);

-- name: views
-- The views of docs/streams.md, but for those of changes.
CREATE VIEW $schema.itemsets AS
SELECT $fact_groups window_start, window_end, complete, itemset, utility, support, share, $added_list $label_list itemset_id, _itemsets.name
FROM $local._results AS fact
JOIN $local._frames AS frame ON fact.window_slot = frame.window_slot @same_period(fact, frame)
JOIN $local._itemsets USING (itemset_id);
CREATE VIEW $schema.latest AS
SELECT $fact_groups window_start, window_end, complete, itemset, utility, support, share, $added_list $label_list itemset_id, _itemsets.name
FROM $local._results AS fact
JOIN (FROM $local._frames $only_latest) AS frame ON fact.window_slot = frame.window_slot @same_period(fact, frame)
JOIN $local._itemsets USING (itemset_id);
CREATE VIEW $schema.itemset_items AS
SELECT $fact_groups window_start, window_end, complete, itemset_id, _itemsets.name, unnest(itemset) AS item, $label unnest(item_utilities) AS utility
FROM $local._results AS fact
JOIN $local._frames AS frame ON fact.window_slot = frame.window_slot @same_period(fact, frame)
JOIN $local._itemsets USING (itemset_id);
CREATE VIEW $schema.windows AS
SELECT $fact_groups window_start, window_end, coalesce(basket_count, 0) AS basket_count, coalesce(total_utility, 0::$utility_type) AS total_utility, complete
FROM $local._frames AS frame
$keep_empty JOIN $local._extents AS fact ON fact.window_slot = frame.window_slot @same_period(fact, frame);

-- name: only_latest
-- Ends a query of _frames. It keeps the newest complete window, or else the newest.
QUALIFY row_number() OVER ($each_period ORDER BY complete DESC, window_slot DESC) = 1

-- name: changes_view
-- The changes of some windows.
CREATE VIEW $schema.$view AS
SELECT
    $fact_groups window_start, window_end, complete, itemset, status, utility,
    CASE WHEN follows THEN previous_utility END AS previous_utility,
    share,
    CASE WHEN follows THEN previous_share END AS previous_share,
    $supports $added_list
    CASE WHEN follows THEN CASE WHEN status IN ('new', 'dropped') THEN $trend ELSE status END END AS $trend_name,
    $label_list itemset_id, _itemsets.name
FROM $local._changes AS fact
JOIN (
    SELECT *, lag(window_slot) OVER ($each_period ORDER BY window_slot ASC) = window_slot - 1 AS follows FROM $local._frames $which
) AS frame ON fact.window_slot = frame.window_slot @same_period(fact, frame)
JOIN $local._itemsets USING (itemset_id);
