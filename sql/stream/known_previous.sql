UPDATE $changes AS fresh SET previous_utility = known.previous_utility, previous_share = known.previous_share
FROM $known AS known
WHERE fresh.previous_utility IS NULL AND fresh.window_slot = known.window_slot AND fresh.itemset_id = known.itemset_id $same_group
