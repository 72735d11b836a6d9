-- Every join finds a row. They are LEFT so that DuckDB keeps their order: its own can be quadratic.
SELECT
    split.*,
    own.units AS consequent_units,
    lead_in.units AS antecedent_units,
    split.support::DOUBLE / lead_in.support AS confidence,
    split.support::DOUBLE * basket_count / (lead_in.support::DOUBLE * alone.support) AS lift
FROM _hui_splits AS split
LEFT JOIN _hui_scopes USING (scope)
LEFT JOIN _hui_sets AS whole ON whole.items = split.items
LEFT JOIN _hui_sets AS rest ON rest.items = split.antecedent
LEFT JOIN _hui_member_units AS own ON (own.set_id = whole.set_id AND own.part = split.part AND own.item_id = consequent)
LEFT JOIN _hui_counts AS lead_in ON (lead_in.set_id = rest.set_id AND lead_in.part = split.part)
LEFT JOIN _hui_supports AS alone ON (alone.part = split.part AND alone.item_id = consequent)
