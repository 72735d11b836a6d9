SELECT *
FROM _hui_survivors AS pair
SEMI JOIN (SELECT scope, item_id AS low FROM _hui_singles) USING (scope, low)
SEMI JOIN (SELECT scope, item_id AS high FROM _hui_singles) USING (scope, high)
