SELECT
    split.*,
    own.units AS consequent_units,
    lead_in.units AS antecedent_units,
    split.support::DOUBLE / lead_in.support AS confidence,
    split.support::DOUBLE * basket_count / (lead_in.support::DOUBLE * alone.support) AS lift
FROM _hui_splits AS split
JOIN _hui_scopes USING (scope)
JOIN _hui_sets AS whole ON whole.items = split.items
JOIN _hui_sets AS rest ON rest.items = split.antecedent
JOIN _hui_member_units AS own ON (own.set_id = whole.set_id AND own.part = split.part AND own.item_id = consequent)
JOIN _hui_counts AS lead_in ON (lead_in.set_id = rest.set_id AND lead_in.part = split.part)
JOIN _hui_supports AS alone ON (alone.part = split.part AND alone.item_id = consequent)
WHERE confidence >= $min_confidence AND lift >= $min_lift
QUALIFY row_number() OVER (PARTITION BY scope ORDER BY split.units DESC, len(split.items) ASC, split.items ASC, consequent ASC) <= $top_k
