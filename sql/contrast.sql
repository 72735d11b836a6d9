-- name: segments materialized
-- The scopes, each with the first basket of its group and the number of baskets in the group's other segments.
SELECT *, min(first_basket) OVER ($each_group) AS group_first, (sum(basket_count) OVER ($each_group))::BIGINT - basket_count AS rest_count
FROM $scopes

-- name: chosen materialized
-- One row: the answer of the UDF that chooses for each segment.
SELECT _hui_contrast($job, lines, spill, $parents, $scope_list, (SELECT list(group_first) FROM $segments), $required, $start_time) AS answer FROM $handed

-- name: result
-- The rows of hui_contrast.
SELECT $groups list_transform(items, lambda id: item_values[id]) AS itemset, @utility(units) AS utility, support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    support::DOUBLE / basket_count AS rate, rest_support::DOUBLE / rest_count AS rest_rate,
    (@utility(units))::DOUBLE * (support::DOUBLE * rest_count - rest_support::DOUBLE * basket_count) / (support::DOUBLE * rest_count) AS contrast_utility,
    contrast_p_value, $columns,
    list_transform(member_units, lambda own: @utility(own)) AS item_utilities,
    top_basket_units::DOUBLE / units AS top_basket_share @labels(items)
FROM (SELECT * REPLACE (if(len(items) > 1, expected, NULL) AS expected, if(len(items) > 1, p_value, NULL) AS p_value) FROM $found)
JOIN $segments USING (scope) CROSS JOIN $scale @join_in_order($dictionary ON true)
ORDER BY scope ASC, place ASC
