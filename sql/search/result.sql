-- Turn numbers back into items and units into utilities.
SELECT
    ${groups}${window}
    $itemset AS itemset,
    $utility AS utility,
    support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share
    $labels
FROM $found
$ending
