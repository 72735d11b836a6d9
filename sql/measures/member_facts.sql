SELECT
    set_id,
    part,
    list({place: place, units: coalesce(units, 0) $label}) AS members,
    max(units) AS top_member_units,
    max(support) AS top_member_support,
    product(support::DOUBLE) AS supports_product,
    sum(ln(support)) AS log_supports_product,
    count(support) = count(*) AS all_occur,
    list(posting) FILTER (posting IS NOT NULL) AS postings
FROM _hui_members
JOIN _hui_asked USING (set_id)
LEFT JOIN _hui_member_units USING (set_id, part, item_id)
LEFT JOIN _hui_postings USING (part, item_id)
$label_join
GROUP BY set_id, part
