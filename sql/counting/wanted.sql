SELECT set_id, size, part, low, high, bits, len(bitless) AS lookups
FROM _hui_asked JOIN _hui_anchors USING (set_id)
