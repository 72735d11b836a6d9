-- The baskets that hold each itemset, and what its anchors earn there.
FROM _hui_leads WHERE lookups = 0
UNION ALL
FROM _hui_confirmed
