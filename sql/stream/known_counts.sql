SELECT set_id, part, stored.* EXCLUDE (digest)
FROM $schema._counts AS stored JOIN _hui_sets USING (items) JOIN (SELECT part, digest FROM _hui_digests) USING (digest)
