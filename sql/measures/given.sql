-- The itemsets to score, each sorted and without repeats.
SELECT
    ${given_groups}
    row_number() OVER () AS set_id,
    CASE
        WHEN coalesce(len(itemset), 0) = 0 OR list_count(itemset) < len(itemset)
            THEN error('[HUI-DATA] An itemset to score is NULL, is empty or holds a NULL: filter it out.')
        ELSE list_sort(list_distinct(itemset), 'ASC')
    END AS itemset
FROM $relation
