-- name: tables
-- The transactional array: each basket's items by number, what they earn in units, and as `worth` its transaction utility.
CREATE TABLE $schema.transactions (basket $basket_type, items UINTEGER[], units BIGINT[], worth BIGINT);
-- The index part. `position` is the item's place in the order of rising TWU, from 0.
CREATE TABLE $schema.items (
    item $item_type, frequency BIGINT, utility $utility_type, twu $utility_type, position BIGINT,
    item_id UINTEGER, label VARCHAR, units BIGINT, twu_units BIGINT
);

-- name: sliced
-- The lines by slice. Lists cannot spill, so they are built for one slice of the baskets at a time. A sort can.
SELECT (hash(basket) % $slices)::UINTEGER AS slice, basket, item_id, units FROM $lines JOIN $all_items USING (item) $order

-- name: new_transactions
-- The baskets of one slice.
INSERT INTO $schema.transactions
SELECT basket, list(item_id), list(units), sum(greatest(units, 0))
FROM (SELECT basket, item_id, sum(units)::BIGINT AS units FROM $sliced WHERE slice = $slice GROUP BY ALL) GROUP BY basket

-- name: new_items
-- Every item with its sums.
INSERT INTO $schema.items
SELECT item, frequency, @utility(units), @utility(twu_units), row_number() OVER (ORDER BY twu_units ASC, item_id ASC) - 1, item_id, label, units, twu_units
FROM (
    SELECT item_id, count(*) AS frequency, sum(units)::BIGINT AS units, sum(worth)::BIGINT AS twu_units
    FROM (SELECT unnest(items) AS item_id, unnest(units) AS units, worth FROM $schema.transactions) GROUP BY item_id
)
JOIN $labelled_items USING (item_id), $scale
ORDER BY item_id ASC

-- name: same_contents
-- A condition: the index equals the source. A fingerprint of format 1 can miss a change.
(SELECT decimals FROM $scale) = $decimals
AND (
    SELECT (count(*), sum($line_digest)) FROM (SELECT basket, item, sum(units)::BIGINT AS units FROM $lines GROUP BY basket, item)
) IS NOT DISTINCT FROM (
    SELECT (count(*), sum($line_digest))
    FROM (SELECT basket, unnest(items) AS item_id, unnest(units) AS units FROM $schema.transactions)
    JOIN (SELECT item_id, item FROM $schema.items) USING (item_id)
)
AND (SELECT sum($label_digest) FROM $labelled WHERE label IS NOT NULL AND item IN (SELECT item FROM $schema.items))
    IS NOT DISTINCT FROM (SELECT sum($label_digest) FROM $schema.items WHERE label IS NOT NULL)

-- name: scale materialized
-- One row: the stored scale, or an error if the source has changed.
SELECT decimals, pow(10, decimals) AS factor, fingerprint
FROM $schema._hui_meta WHERE CASE WHEN ($is_current) THEN true ELSE error($stale) END

-- name: catalogue
-- Every stored item with its label.
SELECT item, label FROM $schema.items

-- name: items
-- Every stored item with its sums.
SELECT * EXCLUDE (label), $is_excluded AS excluded FROM $schema.items

-- name: extents
-- One row: the baskets that have an item which is not excluded.
SELECT 0 AS window_slot, 0 AS first_basket,
    (SELECT count(*) FROM $schema.transactions WHERE $has_included_item) AS basket_count,
    (SELECT coalesce(sum(units), 0)::BIGINT FROM $items WHERE NOT excluded) AS total

-- name: searched materialized
-- One row: the answer of the search, which gets the promising items and reads their lines from the index.
SELECT _hui_search_index($job,
    (SELECT list(item_id) FROM $items, $scopes
        WHERE NOT excluded AND twu_units >= min_units AND frequency >= min_count),
    $scope_list, $required, (SELECT fingerprint FROM $scale), $start_time
) AS answer
