-- Items keep their numbers, and itemsets their ids, for as long as the stream lives.
CREATE TABLE $schema._items (item_id UINTEGER, item $item_type, label VARCHAR);
CREATE TABLE $schema._itemsets (itemset_id BIGINT, items UINTEGER[], itemset $item_type[], labels VARCHAR[], name VARCHAR);

-- Every window, and for each group the sums of those that have baskets.
CREATE TABLE $schema._frames (${period_columns}window_slot BIGINT, window_start $bound_type, window_end $bound_type, complete BOOLEAN);
CREATE TABLE $schema._extents (${group_columns}window_slot BIGINT, basket_count BIGINT, total_utility $utility_type, signature UBIGINT);

CREATE TABLE $schema._results (
    ${group_columns}window_slot BIGINT, itemset_id BIGINT,
    utility $utility_type, support BIGINT, share DOUBLE, item_utilities $utility_type[]
);
CREATE TABLE $schema._changes (
    ${group_columns}window_slot BIGINT, itemset_id BIGINT, status VARCHAR,
    utility $utility_type, previous_utility $utility_type, share DOUBLE, previous_share DOUBLE
);

-- What a purge would remove first: the partitions with baskets, or the baskets of the first one.
CREATE TABLE $schema._landmarks ($landmark_columns);

-- For windows by time, what the source held at the last refresh. See store/stream_survey.py.
CREATE TABLE $schema._blocks (block BIGINT, line_count BIGINT, fingerprint HUGEINT);
CREATE TABLE $schema._pieces (
    ${group_columns}slot BIGINT, block BIGINT, last_block BIGINT, basket_count BIGINT,
    net BIGINT, worth BIGINT, richest BIGINT, first_ts $ts_type, last_ts $ts_type, fingerprint HUGEINT
);

-- The newest partitions. Each goes by a digest of its lines, so an edit leaves nothing stale.
CREATE TABLE $schema._counts (digest UBIGINT, items UINTEGER[], units BIGINT, support BIGINT, twu BIGINT, member_units BIGINT[]);
CREATE TABLE $schema._floors (digest UBIGINT, floor BIGINT);
CREATE TABLE $schema._leaders (digest UBIGINT, items UINTEGER[], units BIGINT, support BIGINT);

-- THUI-Mine's own state.
CREATE TABLE $schema._pair_twus (digest UBIGINT, low UINTEGER, high UINTEGER, twu BIGINT, gain BIGINT);
CREATE TABLE $schema._paired (digest UBIGINT);
CREATE TABLE $schema._filter (${group_columns}window_slot BIGINT, low UINTEGER, high UINTEGER, start_slot BIGINT, twu $utility_type);
