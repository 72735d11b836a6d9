SELECT
    ${groups}
    list_transform(rule.antecedent, lambda id: item_values[id]) AS antecedent,
    item_values[rule.consequent] AS consequent,
    $utility AS utility,
    $consequent_utility AS consequent_utility,
    support,
    confidence,
    CASE WHEN antecedent_units > 0 THEN (units - consequent_units)::DOUBLE / antecedent_units END AS utility_confidence,
    lift
    $labels
FROM _hui_rules AS rule JOIN _hui_scopes USING (scope)
CROSS JOIN _hui_scale
LEFT JOIN _hui_dictionary ON true
WHERE $within_max_results
ORDER BY scope ASC, units DESC, len(items) ASC, items ASC, rule.consequent ASC
