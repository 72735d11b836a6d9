-- The transactional array: each basket's items by number, with what they earn in units.
CREATE TABLE $schema.transactions (basket $basket_type, items UINTEGER[], units BIGINT[], worth BIGINT);

-- The index part. `position` is the item's place in the order of rising TWU, from 0.
CREATE TABLE $schema.items (
    item $item_type, frequency BIGINT, utility $utility_type, twu $utility_type, position BIGINT,
    item_id UINTEGER, label VARCHAR, units BIGINT, twu_units BIGINT
);
