-- Each way to take one consequent out of a mined itemset.
SELECT *, list_filter(items, lambda id: id <> consequent) AS antecedent
FROM (
    SELECT scope, first_basket AS part, items, units, support, unnest(items) AS consequent
    FROM _hui_found JOIN _hui_scopes USING (scope)
)
WHERE NOT list_contains($fixed_items, consequent)
