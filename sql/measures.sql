-- name: given materialized
-- The itemsets to score.
SELECT $given_columns row_number() OVER () AS set_id,
    CASE WHEN coalesce(len(itemset), 0) = 0 OR list_count(itemset) < len(itemset)
        THEN error('[HUI-DATA] An itemset to score is NULL, is empty or holds a NULL: filter it out.')
        ELSE $in_order END AS itemset
FROM $relation

-- name: members
-- Their members. An item that never occurs is number 0, which no basket holds.
SELECT set_id, place, member, item, coalesce(item_id, 0)::UINTEGER AS item_id
FROM (SELECT set_id, unnest(itemset) AS member, unnest(range(len(itemset))) AS place FROM $given)
LEFT JOIN $items ON $member_is_item

-- name: given_sets
-- The itemsets as item numbers: as a set, and member by member.
SELECT set_id, list_sort(list_concat(list(DISTINCT item_id) FILTER (item_id > 0), list(item_id) FILTER (item_id = 0)), 'ASC') AS items,
    list_sort(list({place: place, item_id: item_id $label}), 'ASC') AS members
FROM $members $label_join GROUP BY set_id

-- name: to_score
-- Each itemset with its own group if it names one, and else with every group.
SELECT scope, $own_groups total, basket_count, items, members, COLUMNS('^(set_id|itemset|passed_.*)$')
FROM (FROM $given JOIN $given_sets USING (set_id)) AS given JOIN $scopes AS own ON true $in_own_group

-- name: score_result
-- The rows of hui_score.
SELECT $groups itemset, @utility(units) AS utility, support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    list_transform(members, lambda member: @utility(member_units[list_position(items, member.item_id)])) AS item_utilities,
    CASE WHEN units > 0 THEN list_max(member_units)::DOUBLE / units END AS top_item_share,
    CASE WHEN units > 0 THEN top_basket_units::DOUBLE / units END AS top_basket_share,
    @utility(basket_units) AS basket_utility,
    CASE
        WHEN list_min(member_supports) = 0 THEN NULL
        WHEN support = 0 THEN 0
        -- The plain product is exact for short itemsets, and overflows for long ones.
        WHEN len(items) * log10(basket_count) < 290 THEN support * pow(basket_count, len(items) - 1) / list_product(member_supports::DOUBLE[])
        ELSE exp(ln(support) + (len(items) - 1) * ln(basket_count) - list_sum(list_transform(member_supports, lambda own: ln(own))))
    END AS lift,
    support::DOUBLE / nullif(covered, 0) AS bond, support::DOUBLE / nullif(list_max(member_supports), 0) AS all_confidence,
    $chance $passed $member_labels
FROM $measured, $scale
ORDER BY scope ASC, set_id ASC

-- name: one_set materialized
-- The items of hui_baskets.
SELECT unnest($numbers) AS item_id

-- name: baskets_result
-- The rows of hui_baskets.
SELECT $groups basket, @utility(units) AS utility, @utility(net) AS basket_utility
FROM (
    SELECT basket_id, sum(units)::BIGINT AS units FROM $numbered_lines WHERE @opaque(item_id IN (FROM $one_set))
    GROUP BY basket_id HAVING count(DISTINCT item_id) = (SELECT count(*) FROM $one_set)
)
JOIN $baskets AS home USING (basket_id), $scale
ORDER BY home.part ASC, units DESC, basket ASC

-- name: splits materialized
-- Each way to take one consequent out of a mined itemset.
SELECT *, list_filter(items, lambda id: id <> consequent) AS antecedent
FROM (SELECT scope, items, unnest(items) AS consequent FROM $found)
WHERE @opaque($is_wanted)

-- name: to_measure
-- The splits, for their chance. And without a consequent, each of their itemsets and antecedents once, for what it earns.
FROM $splits UNION ALL BY NAME (SELECT scope, items FROM $splits UNION SELECT scope, antecedent FROM $splits)

-- name: measured_splits
-- Each split with its measures. DuckDB's own order of these joins can be quadratic.
SELECT split.* REPLACE (whole.units AS units), whole.member_units[list_position(split.items, split.consequent)] AS consequent_units,
    rest.units AS antecedent_units, split.support::DOUBLE / split.antecedent_support AS confidence,
    split.support::DOUBLE * basket_count / (split.antecedent_support::DOUBLE * split.member_supports[list_position(split.items, split.consequent)]) AS lift
FROM (FROM $measured WHERE consequent IS NOT NULL) AS split
@join_in_order($scopes AS own ON own.scope = split.scope)
@join_in_order((FROM $measured WHERE consequent IS NULL) AS whole ON whole.scope = split.scope AND whole.items = split.items)
@join_in_order((FROM $measured WHERE consequent IS NULL) AS rest ON rest.scope = split.scope AND rest.items = split.antecedent)

-- name: rules materialized
-- The best splits of those that pass the filters.
FROM $measured_splits WHERE @opaque(confidence >= '$min_confidence'::DOUBLE AND lift >= '$min_lift'::DOUBLE)
QUALIFY row_number() OVER (PARTITION BY scope ORDER BY units DESC, len(items) ASC, items ASC, consequent ASC) <= $top_k

-- name: rules_result
-- The rows of hui_rules.
SELECT $groups list_transform(rule.antecedent, lambda id: item_values[id]) AS antecedent, item_values[rule.consequent] AS consequent,
    @utility(units) AS utility, @utility(consequent_units) AS consequent_utility, support, confidence,
    CASE WHEN antecedent_units > 0 THEN (units - consequent_units)::DOUBLE / antecedent_units END AS utility_confidence,
    lift, $chance @labels(rule.antecedent, antecedent_labels) $consequent_label
FROM $rules AS rule JOIN $scopes USING (scope) CROSS JOIN $scale @join_in_order($dictionary ON true)
WHERE $within_max_results
ORDER BY scope ASC, units DESC, len(items) ASC, items ASC, rule.consequent ASC
