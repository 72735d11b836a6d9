-- name: given materialized
-- The itemsets to score, each sorted and without repeats.
SELECT $given_columns row_number() OVER () AS set_id,
    CASE WHEN coalesce(len(itemset), 0) = 0 OR list_count(itemset) < len(itemset)
        THEN error('[HUI-DATA] An itemset to score is NULL, is empty or holds a NULL: filter it out.')
        ELSE list_sort(list_distinct(itemset), 'ASC') END AS itemset
FROM $relation

-- name: members materialized
-- Their members. An item that never occurs is number 0, which no basket holds.
SELECT set_id, place, member, item, coalesce(item_id, 0)::UINTEGER AS item_id
FROM (SELECT set_id, unnest(itemset) AS member, unnest(range(len(itemset))) AS place FROM $given)
LEFT JOIN $items ON $member_is_item

-- name: given_sets materialized
-- The itemsets as item numbers.
SELECT set_id, list(DISTINCT item_id) AS items FROM $members GROUP BY ALL

-- name: asked materialized
-- Each itemset with its own group if it names one, and else with every group.
SELECT set_id, first_basket::UINTEGER AS part FROM $given AS given JOIN $scopes AS own ON true $in_own_group

-- name: postings materialized
-- Each group's items, numbered with the commonest first.
SELECT *, (row_number() OVER (ORDER BY support DESC) - 1)::UINTEGER AS posting FROM $supports

-- name: member_facts materialized
-- For each itemset and group, what the measures need of its members.
SELECT set_id, part, list({place: place, units: coalesce(units, 0) $label}) AS members,
    max(units) AS top_member_units, max(support) AS top_member_support,
    product(support::DOUBLE) AS supports_product, sum(ln(support)) AS log_supports_product,
    count(support) = count(*) AS all_occur, list(posting) FILTER (posting IS NOT NULL) AS postings
FROM $members JOIN $asked USING (set_id)
LEFT JOIN $member_units USING (set_id, part, item_id) LEFT JOIN $postings USING (part, item_id) $label_join
GROUP BY set_id, part

-- name: covered materialized
-- One row: the answer of the UDF that counts the baskets with any member, for bond.
SELECT _hui_cover(
    (SELECT list({basket: basket_id, posting: posting}) FROM $basket_items JOIN $postings USING (part, item_id)),
    (SELECT list({set_id: set_id, part: part, postings: postings}) FROM $member_facts WHERE postings IS NOT NULL)
) AS answer

-- name: scores
-- Each itemset in each of its groups, with its sums there. It gets a 0 for each member that never occurs.
SELECT * REPLACE (coalesce(support, 0) AS support, coalesce(units, 0) AS units, list_resize(items, len(itemset), 0) AS items)
FROM $member_facts
JOIN (SELECT COLUMNS('^(set_id|itemset|passed_.*)$') FROM $given) USING (set_id)
JOIN $given_sets USING (set_id)
JOIN (SELECT *, first_basket AS part FROM $scopes) USING (part)
LEFT JOIN $covers USING (set_id, part)
LEFT JOIN (
    SELECT set_id, part, count(*) AS support, sum(units) AS units, max(units) AS best_basket_units, sum(net) AS basket_units
    FROM $basket_units JOIN $baskets USING (basket_id) GROUP BY ALL
) USING (set_id, part)

-- name: score_result
-- The rows of hui_score.
SELECT $groups itemset, @utility(units) AS utility, support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    list_transform(list_sort(members, 'ASC'), lambda member: @utility(member.units)) AS item_utilities,
    CASE WHEN units > 0 THEN top_member_units::DOUBLE / units END AS top_item_share,
    CASE WHEN units > 0 THEN best_basket_units::DOUBLE / units END AS top_basket_share,
    @utility(coalesce(basket_units, 0)) AS basket_utility,
    CASE
        WHEN NOT all_occur THEN NULL
        WHEN support = 0 THEN 0
        -- The plain product is exact for short itemsets, and overflows for long ones.
        WHEN len(itemset) * log10(basket_count) < 290 THEN support * pow(basket_count, len(itemset) - 1) / supports_product
        ELSE exp(ln(support) + (len(itemset) - 1) * ln(basket_count) - log_supports_product)
    END AS lift,
    support::DOUBLE / covered AS bond, support::DOUBLE / top_member_support AS all_confidence,
    $chance $passed $member_labels
FROM $weighed, $scale
ORDER BY scope ASC, set_id ASC

-- name: one_set materialized
-- The itemset of hui_baskets.
SELECT 1 AS set_id, $numbers AS items

-- name: every_group
-- That itemset with every group.
SELECT 1 AS set_id, first_basket::UINTEGER AS part FROM $scopes

-- name: baskets_result
-- The rows of hui_baskets.
SELECT $groups basket, @utility(units) AS utility, @utility(net) AS basket_utility
FROM $basket_units JOIN $baskets AS home USING (basket_id), $scale
ORDER BY home.part ASC, units DESC, basket ASC

-- name: splits materialized
-- Each way to take one consequent out of a mined itemset.
SELECT *, list_filter(items, lambda id: id <> consequent) AS antecedent
FROM (SELECT scope, first_basket AS part, items, units, support, unnest(items) AS consequent FROM $found JOIN $scopes USING (scope))
WHERE NOT list_contains($fixed_items, consequent)

-- name: rule_sets materialized
-- The itemsets and their antecedents, numbered.
SELECT row_number() OVER () AS set_id, items FROM (SELECT items FROM $found UNION SELECT antecedent FROM $splits)

-- name: rule_parts
-- Each of those with the groups that have a rule of it.
SELECT set_id, part
FROM (SELECT part, items FROM $splits UNION SELECT part, antecedent FROM $splits) JOIN $rule_sets USING (items)

-- name: measured materialized
-- Each split with its measures. DuckDB's own order of these joins can be quadratic.
SELECT split.*, own.units AS consequent_units, rest_count.units AS antecedent_units,
    split.support::DOUBLE / rest_count.support AS confidence,
    split.support::DOUBLE * basket_count / (rest_count.support::DOUBLE * alone.support) AS lift
FROM $splits AS split
@join_in_order($scopes USING (scope))
@join_in_order($rule_sets AS whole ON whole.items = split.items)
@join_in_order($rule_sets AS rest ON rest.items = split.antecedent)
@join_in_order($member_units AS own ON own.set_id = whole.set_id AND own.part = split.part AND own.item_id = consequent)
@join_in_order($counts AS rest_count ON rest_count.set_id = rest.set_id AND rest_count.part = split.part)
@join_in_order($supports AS alone ON alone.part = split.part AND alone.item_id = consequent)

-- name: rules materialized
-- The best splits of those that pass the filters.
FROM $measured WHERE @opaque(confidence >= '$min_confidence'::DOUBLE AND lift >= '$min_lift'::DOUBLE)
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
