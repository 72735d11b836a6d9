-- A scope is a run of baskets that are mined together, with its thresholds.
SELECT
    _hui_extents.*,
    (row_number() OVER (ORDER BY first_basket ASC, window_slot ASC) - 1)::UINTEGER AS scope,
    $min_units AS min_units,
    $min_count AS min_count
FROM _hui_extents, _hui_scale
