-- Refuse what cannot be mined exactly. All utilities together must stay under 2^62, about 4.61e18.
FROM (
    SELECT
        count(*) AS source_lines, count(basket) AS baskets, count(item) AS items, count(utility) AS utilities,
        sum(abs(utility::DOUBLE)) AS magnitude, $largest AS largest
    FROM _hui_rows
)
WHERE CASE
    WHEN least(baskets, items, utilities) < source_lines OR magnitude > 4.61e18
    THEN error('[HUI-DATA] ' || _hui_refusal($roles, source_lines, baskets, items, utilities, largest))
    ELSE true
END
