SELECT DISTINCT set_id, part
FROM (SELECT set_id, part, digest, items FROM _hui_candidate_parts JOIN _hui_digests USING (part) JOIN _hui_sets USING (set_id))
ANTI JOIN $schema._counts USING (digest, items)
