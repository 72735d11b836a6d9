-- What each member earns in the baskets that hold its whole itemset.
SELECT set_id, part, unnest([low, high][:size]) AS item_id, unnest([low_units, high_units][:size]) AS units
FROM _hui_anchor_counts JOIN _hui_anchors USING (set_id)
UNION ALL
FROM _hui_other_units
