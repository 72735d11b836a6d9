-- name: lineages materialized
-- Each item with its own name and those of its ancestors, nearest first.
SELECT item, [$texts] AS names, count(*) AS line_count FROM $rows GROUP BY $keys

-- name: in_order
-- One row that is true, or an error if the levels are plainly listed from the top down: many names divide the few of the level before.
SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
    '[HUI-OPTION] levels go from the item up, but ', [$levels][min(depth) + 1], ' divides ', [$levels][min(depth)], ': list it first.')) END
FROM (
    SELECT depth FROM (SELECT DISTINCT depth, names[depth] AS low, names[depth + 1] AS high FROM $lineages, range(2, $count) AS level(depth))
    WHERE low IS NOT NULL AND high IS NOT NULL GROUP BY depth
    HAVING count(*) = count(DISTINCT high) AND count(DISTINCT low) > 1 AND count(*) >= greatest(2 * count(DISTINCT low), 10)
)

-- name: places materialized
-- Each item with itself and each of its ancestors, as nodes that are numbered in order of name. Or an error if it has two parents.
SELECT *, (dense_rank() OVER (
    ORDER BY name ASC, depth ASC, above ASC, CASE WHEN depth = 0 THEN item END ASC
))::UINTEGER AS item_id
FROM (SELECT item, line_count, depth, names[depth + 1] AS name, names[depth + 2:] AS above FROM $lineages, range($count) AS level(depth))
WHERE name IS NOT NULL AND (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
        '[HUI-DATA] Item ', min(item)::VARCHAR, ' has more than one place in levels (', $levels, '): ', arg_min(both_places, item),
        if(count(*) > 1, concat('. So do ', count(*) - 1, ' other item(s)'), ''),
        '. Give each item one, such as by joining a table with a row for each item.')) END
    FROM (
        SELECT item, concat(min(names[2:])::VARCHAR, ' and ', max(names[2:])::VARCHAR) AS both_places
        FROM $lineages WHERE item IN (SELECT item FROM $lineages GROUP BY item HAVING count(*) > 1) GROUP BY item
    )
) AND (FROM $in_order)

-- name: nodes materialized
-- One row for each node. Only those of depth 0 have an item.
SELECT item_id, CASE WHEN depth = 0 THEN item END AS item, depth, name, [$levels][depth + 1] AS level, line_count, parent, above,
    concat_ws(' > ', nullif(array_to_string(list_reverse(above), ' > '), ''), name) AS path
FROM (
    SELECT item_id, any_value(item) AS item, any_value(depth) AS depth, any_value(name) AS name, any_value(above) AS above,
        sum(line_count)::BIGINT AS line_count, any_value(parent) AS parent
    FROM (SELECT *, lead(item_id, 1, 0) OVER (PARTITION BY item ORDER BY depth ASC) AS parent FROM $places)
    GROUP BY item_id
)

-- name: node_lines
-- Each line, once for its item and once for each ancestor. The baskets' sums have counted it only once.
SELECT line.*, item_id FROM $lines AS line JOIN (SELECT item, item_id FROM $places WHERE @seems_selective(item_id)) USING (item)

-- name: dictionary
-- One row: the nodes by number.
SELECT list(name ORDER BY item_id ASC) AS item_values, list(level ORDER BY item_id ASC) AS node_levels,
    list(path ORDER BY item_id ASC) AS node_paths $labels
FROM $nodes

-- name: parents
-- A list: from node 0 on, the number of the nearest ancestor, or 0.
(SELECT ([0] || coalesce(list(parent ORDER BY item_id ASC), []))::UINTEGER[] FROM $nodes)

-- name: columns
-- The end of a select list that has the dictionary in scope.
, list_transform($numbers, lambda id: node_levels[id]) AS item_levels, list_transform($numbers, lambda id: node_paths[id]) AS item_paths

-- name: named_nodes materialized
-- For each name of `containing`, the node with that name or path, or else with that label, or else node 0.
WITH asked AS (SELECT unnest([$names]) AS given, unnest($values) AS value)
SELECT given, any_value([name] || above) AS names, CASE WHEN count(*) = 1 THEN coalesce(min(item_id), 0) ELSE error(concat(
    '[HUI-OPTION] containing has ''', given, ''', which names ', count(*), ' nodes: give the path of one, such as ',
    array_to_string(list(concat('''', if(parent = 0, '> ', ''), path, '''') ORDER BY line_count DESC, item_id ASC)[:4], ' or '), '.')) END AS item_id
FROM asked LEFT JOIN (
    FROM (
        SELECT given, node.*, false AS is_label FROM asked, $nodes AS node WHERE $is_named
        UNION ALL SELECT given, node.*, true FROM asked JOIN $catalogue ON label = given JOIN $nodes AS node USING (item)
    )
    QUALIFY is_label = min(is_label) OVER (PARTITION BY given)
) USING (given)
GROUP BY given

-- name: required
-- A list of their numbers, or an error if one is above another.
(
    SELECT list(DISTINCT item_id)::UINTEGER[] FROM $named_nodes
    WHERE (
        SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
            '[HUI-OPTION] containing has ''', min(low.given), ''' and its ancestor ''', arg_min(high.given, low.given),
            ''', which no itemset holds together: leave one out.')) END
        FROM $named_nodes AS low, $named_nodes AS high
        WHERE least(low.item_id, high.item_id) > 0 AND len(high.names) < len(low.names) AND low.names[-len(high.names):] IS NOT DISTINCT FROM high.names
    )
)

-- name: named_members materialized
-- The members of itemsets to score, each with the nodes of its name or path. Its level settles a tie.
SELECT set_id, place, member, asked, asked_level, item, item_id, path, [name] || above AS names
FROM (
    SELECT set_id, place, itemset[place] AS member, $name AS asked, $level::VARCHAR AS asked_level
    FROM (SELECT *, unnest(generate_series(1, len(itemset))) AS place FROM $given)
)
LEFT JOIN (SELECT *, unnest(list_distinct([name, path, '> ' || path])) AS known_as FROM $nodes) ON known_as $collate = asked $collate
QUALIFY rank() OVER (PARTITION BY set_id, place ORDER BY level IS DISTINCT FROM asked_level ASC) = 1

-- name: same_levels
-- One row that is true, or an error if a path that finds no node plainly comes from other levels.
SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
    '[HUI-OPTION] itemsets has ', min(asked), ', which these levels do not give: give the levels that it was mined with.')) END
FROM (SELECT DISTINCT member::VARCHAR AS member, asked, asked_level FROM $named_members WHERE item_id IS NULL AND asked <> member::VARCHAR)
JOIN $nodes ON name = member AND coalesce(level = asked_level, true)
WHERE (depth = 0 AND level = asked_level) OR suffix(asked, '> ' || path) OR suffix('> ' || path, asked)

-- name: members
-- The same as node numbers, or an error if a name stands for several nodes, or a sale would count twice.
SELECT set_id, place, member, item, coalesce(item_id, 0)::UINTEGER AS item_id
FROM $named_members
WHERE (FROM $same_levels) AND (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(min(concat('[HUI-DATA] An itemset to score has ''', low.member::VARCHAR, if(
        low.place = high.place,
        concat(''', which names several nodes: keep the column item_paths, or give a path, such as ''> ', low.path, '''.'),
        concat(''' and its ancestor ''', high.member::VARCHAR, ''', which share their sales: leave one out.'))))) END
    FROM $named_members AS low JOIN $named_members AS high USING (set_id)
    WHERE low.item_id <> high.item_id AND (low.place = high.place OR low.names[-len(high.names):] IS NOT DISTINCT FROM high.names)
)
