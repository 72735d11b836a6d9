-- name: to_measure
-- The splits. Both of a pair have the same measures, so they share a row.
SELECT scope, items, list(consequent) AS consequents FROM $splits GROUP BY scope, items, if(len(items) > 2, consequent, 0)

-- name: measured_splits
-- Each split with its measures.
SELECT * REPLACE (if(len(items) > 2, antecedent_support, member_supports[3 - list_position(items, consequent)]) AS antecedent_support),
    list_filter(items, lambda id: id <> consequent) AS antecedent
FROM (SELECT * EXCLUDE (consequents), unnest(consequents) AS consequent FROM $measured)

-- name: ranked_rules materialized
-- The splits that pass the filters, numbered from the best.
SELECT *, row_number() OVER (ORDER BY $rank_by DESC, support DESC, len(antecedent) ASC, consequent ASC, antecedent ASC) AS rule_id
FROM (
    SELECT scope, antecedent, consequent, support, p_value,
        support::DOUBLE / antecedent_support AS confidence, support / expected AS adjusted_lift,
        member_units[list_position(items, consequent)] AS earned,
        (@utility(earned))::DOUBLE / antecedent_support * (1 - expected / support) AS expected_utility
    FROM $measured_splits, $scale
)
WHERE @opaque(confidence >= '$min_confidence'::DOUBLE AND adjusted_lift >= '$min_adjusted_lift'::DOUBLE AND p_value <= '$max_p_value'::DOUBLE $gains)

-- name: cart_items
-- A query for the carts' lines, with item numbers.
SELECT $groups basket, item_id FROM (SELECT $groups basket, item AS member FROM $cart_lines) JOIN $items ON $member_is_item

-- name: labelled_cart_items
-- Ends that query. A name that is no item stands for all the items with that label.
UNION ALL
SELECT $groups basket, item_id
FROM (FROM (SELECT $groups basket, item AS member FROM $cart_lines) ANTI JOIN $items ON $member_is_item)
JOIN $catalogue ON label = member::VARCHAR JOIN $items USING (item)

-- name: carts materialized
-- Each cart with the scope of its group, and the numbers of those of its items that the source has.
SELECT *, row_number() OVER () AS cart_id
FROM (
    SELECT scope, basket, list(item_id) AS items
    FROM ($cart_items) AS given JOIN $scopes AS own ON true $in_own_group
    GROUP BY scope, basket
)

-- name: suggested materialized
-- One row: the answer of the UDF that matches the carts with the rules.
SELECT _hui_suggest(
    $job,
    (SELECT list({cart_id: cart_id, scope: scope, items: items}) FROM $carts),
    (SELECT list({scope: scope, items: antecedent, consequent: consequent} ORDER BY rule_id ASC) FROM $ranked_rules),
    $start_time
) AS answer

-- name: result
-- The rows of hui_recommend.
SELECT @groups_of(own) basket, place AS rank, item_values[consequent] AS item,
    list_transform(rule.antecedent, lambda id: item_values[id]) AS antecedent, confidence, adjusted_lift, expected_utility
    $item_label @labels(rule.antecedent, antecedent_labels)
FROM $suggestions
@join_in_order((SELECT cart_id, scope, basket FROM $carts) AS cart USING (cart_id))
@join_in_order($ranked_rules AS rule USING (rule_id))
@join_in_order($scopes AS own ON own.scope = cart.scope)
@join_in_order($dictionary ON true)
ORDER BY cart.scope ASC, basket ASC, place ASC
