SELECT set_id, size, part, low, high
FROM _hui_asked JOIN _hui_anchors USING (set_id)
