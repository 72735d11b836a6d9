-- Refuse what cannot be mined exactly, and choose the decimals that make utilities integers.
SELECT decimals, pow(10, decimals) AS factor, source_lines
FROM (
    SELECT
        *,
        -- All utilities together must stay under 2^62, which is a little over 4.61e18.
        CASE WHEN magnitude BETWEEN 1e-280 AND 1e300 THEN floor(log10(4.61e18 / magnitude)) ELSE 300 END AS fitting,
        least(needed, fitting)::INTEGER AS decimals
    FROM (
        SELECT
            count(*) AS source_lines,
            count(*) - count(basket) AS no_basket,
            count(*) - count(item) AS no_item,
            count(*) - count(utility) AS no_utility,
            sum(abs(utility::DOUBLE)) AS magnitude,
            max(abs(utility::DOUBLE)) AS largest,
            $needed AS needed
        FROM _hui_rows
    )
)
WHERE CASE
    WHEN no_basket + no_item + no_utility > 0 THEN error(concat(
        concat_ws(' and ',
            CASE WHEN no_basket > 0 THEN concat($basket, ' is NULL in ', no_basket, ' row(s)') END,
            CASE WHEN no_item > 0 THEN concat($item, ' is NULL in ', no_item, ' row(s)') END,
            CASE WHEN no_utility > 0 THEN concat($utility, ' is NULL in ', no_utility, ' row(s)') END
        ),
        ': fill them in, or drop such rows with nulls := ''skip''.'))
    WHEN NOT isfinite(largest) THEN error(concat(
        $utility, ' holds NaN or infinity: filter those rows out, or make them NULL and use nulls := ''skip''.'))
    WHEN magnitude > 4.61e18 OR (needed > fitting AND NOT $may_round) THEN error(concat(
        $utility, ' adds up to more than 62 bits hold exactly: round it, or divide it by a power of ten.'))
    ELSE true
END
