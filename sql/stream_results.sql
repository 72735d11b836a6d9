-- name: new_extents
-- The sums and signatures of the changed windows.
INSERT INTO $schema._extents
SELECT @groups_of(fresh) window_slot, basket_count, total_utility, signature FROM $signed_windows AS fresh SEMI JOIN $changed_windows USING (scope)

-- name: delete_windows
-- A table's rows of some windows.
DELETE FROM $schema.$table AS stored USING $windows AS old WHERE stored.window_slot = old.window_slot @same_group(stored, old)

-- name: new_itemsets
-- Ids for the itemsets that have none.
INSERT INTO $schema._itemsets
SELECT (SELECT count(*) FROM $schema._itemsets) + row_number() OVER (ORDER BY itemset ASC), items, itemset, NULL, NULL
FROM (
    SELECT items, list_sort(list(item), 'ASC') AS itemset
    FROM (SELECT items, unnest(items) AS item_id FROM (SELECT DISTINCT items FROM $mined) ANTI JOIN $schema._itemsets USING (items))
    JOIN $schema._items USING (item_id) GROUP BY items
)

-- name: new_results
-- The mined itemsets, with what each member earns.
INSERT INTO $schema._results
SELECT $groups window_slot, itemset_id, @utility(units), support, CASE WHEN total > 0 THEN units::DOUBLE / total END, item_utilities $added
FROM $mined JOIN $signed_windows USING (scope) JOIN $schema._itemsets USING (items)
JOIN (
    SELECT scope, items, list(utility ORDER BY item ASC) AS item_utilities
    FROM (
        SELECT scope, set_id, item_id, @utility(sum(units)) AS utility
        FROM (SELECT scope, set_id, unnest(items) AS item_id, unnest(member_units) AS units FROM $candidate_parts JOIN $stored_counts USING (set_id, part)), $scale
        GROUP BY scope, set_id, item_id, decimals, factor
    )
    JOIN $sets USING (set_id) JOIN $schema._items USING (item_id) GROUP BY scope, items
) USING (scope, items), $scale

-- name: windows_to_compare
-- The changed windows, and the next after each.
SELECT DISTINCT $groups window_slot + later AS window_slot, NULL::BIGINT AS first_window FROM $changed_windows, range(2) AS step(later)

-- name: window_results
-- The stored results of those windows and of the ones before them.
SELECT @groups_of(result) result.window_slot, items, $units AS units, support
FROM $schema._results AS result JOIN $schema._itemsets USING (itemset_id)
JOIN (SELECT DISTINCT $groups window_slot - earlier AS window_slot FROM $windows_to_compare, range(2) AS step(earlier)) AS near
    ON result.window_slot = near.window_slot @same_group(result, near), $scale

-- name: stored_scopes
-- The stored windows. One whose rows are not in the source as they were cannot be counted again, and has no scope.
SELECT @groups_of(stored) stored.window_slot, CASE WHEN stored.signature = fresh.signature THEN scope END AS scope, $units AS total
FROM (SELECT *, total_utility AS utility FROM $schema._extents) AS stored
LEFT JOIN $signed_windows AS fresh ON fresh.window_slot = stored.window_slot @same_group(fresh, stored), $scale

-- name: searched_changes
-- The changes under the item numbers of one search, where an item without lines is 0.
SELECT change.* REPLACE (list_transform(items, lambda id: searched_ids[id]) AS items), items AS own_items
FROM $changes AS change, (
    SELECT list(coalesce(searched.item_id, 0)::UINTEGER ORDER BY own.item_id ASC) AS searched_ids
    FROM $schema._items AS own LEFT JOIN $items AS searched USING (item)
)

-- name: own_changes
-- Back under the stream's own numbers.
SELECT * EXCLUDE (own_items) REPLACE (own_items AS items) FROM $weighed

-- name: new_changes
-- The changes of the compared windows.
INSERT INTO $schema._changes
SELECT $groups window_slot, itemset_id, $measures FROM $changes JOIN $schema._itemsets USING (items), $scale

-- name: keep_previous
-- What an itemset earned in a window whose rows are gone.
UPDATE $schema._changes AS fresh SET previous_utility = known.previous_utility, previous_share = known.previous_share $supports
FROM $known AS known
WHERE fresh.previous_utility IS NULL AND fresh.window_slot = known.window_slot AND fresh.itemset_id = known.itemset_id @same_group(fresh, known)

-- name: newest_digests
-- The partitions of each group's two newest windows: what the next slide and its changes read.
SELECT digest
FROM (FROM $signed_windows QUALIFY row_number() OVER ($each_group ORDER BY window_slot DESC) <= 2)
JOIN $scope_parts USING (scope) JOIN (SELECT part, digest FROM $digests) USING (part)

-- name: relabel
-- The items' labels. An item that has left the source keeps its last one.
UPDATE $schema._items AS stored SET label = fresh.label
FROM (SELECT item, label FROM (SELECT DISTINCT item FROM $rows) LEFT JOIN $catalogue USING (item)) AS fresh
WHERE stored.item = fresh.item AND stored.label IS DISTINCT FROM fresh.label

-- name: renamed
-- The rows of _itemsets whose labels are missing or out of date, as they should be.
SELECT itemset_id, items, itemset, fresh.labels, array_to_string(fresh.labels, ' + ') AS name
FROM $schema._itemsets AS stored
JOIN (
    SELECT itemset_id, list(coalesce(label, item::VARCHAR) ORDER BY item ASC) AS labels
    FROM (SELECT itemset_id, unnest(items) AS item_id FROM $schema._itemsets WHERE $which) JOIN $schema._items USING (item_id) GROUP BY itemset_id
) AS fresh USING (itemset_id)
WHERE stored.labels IS DISTINCT FROM fresh.labels
