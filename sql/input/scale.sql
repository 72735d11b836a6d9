-- Choose the decimals that make utilities integers.
SELECT least(needed, fitting)::INTEGER AS decimals, pow(10, decimals) AS factor, source_lines
FROM (
    SELECT
        source_lines,
        $needed AS needed,
        CASE WHEN magnitude BETWEEN 1e-280 AND 1e300 THEN floor(log10(4.61e18 / magnitude)) ELSE 300 END AS fitting
    FROM _hui_profile
)
WHERE CASE WHEN needed > fitting AND NOT $may_round THEN error($too_wide) ELSE true END
