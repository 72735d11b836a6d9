-- Rows for _itemsets, which get their labels later, and where each member stood before.
SELECT
    itemset_id, items, list(item ORDER BY item ASC) AS itemset, NULL::VARCHAR[] AS labels, NULL::VARCHAR AS name,
    list(place ORDER BY item ASC) AS places
FROM (
    SELECT itemset_id, items, place, spelling, coalesce(spelling, member) AS item
    FROM (SELECT itemset_id, items, unnest(itemset) AS member, generate_subscripts(itemset, 1) AS place FROM $schema._itemsets)
    LEFT JOIN $spellings ON member = former
)
GROUP BY itemset_id, items
HAVING count(spelling) > 0
