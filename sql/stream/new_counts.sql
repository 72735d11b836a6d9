-- A count of zero is stored too, so that it is not made again.
INSERT INTO $schema._counts
SELECT digest, items, coalesce(units, 0), coalesce(support, 0), coalesce(twu, 0), member_units
FROM _hui_asked
JOIN _hui_sets USING (set_id)
JOIN (SELECT part, digest FROM _hui_digests) USING (part)
LEFT JOIN _hui_counts USING (set_id, part)
LEFT JOIN (
    SELECT set_id, part, list_transform(list_sort(list({id: item_id, units: units}), 'ASC'), lambda member: member.units) AS member_units
    FROM _hui_member_units GROUP BY set_id, part
) USING (set_id, part)
