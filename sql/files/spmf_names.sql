-- SPMF's items are positive 32-bit integers. Any others are numbered, and keep their text as a name.
SELECT
    item,
    item_id,
    CASE WHEN as_they_are THEN TRY_CAST(item::VARCHAR AS BIGINT) ELSE item_id END AS number,
    coalesce($label, CASE WHEN NOT as_they_are OR count($label) OVER () > 0 THEN item::VARCHAR END) AS name
FROM (
    SELECT *, bool_and(regexp_full_match(item::VARCHAR, '[1-9]\d{0,8}')) OVER () AS as_they_are FROM _hui_numbers
) $labels
