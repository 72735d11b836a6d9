-- For each name, the item that equals it or else the items with that label, or one NULL.
WITH given AS (SELECT unnest($names) AS name, unnest($values) AS value)
SELECT item
FROM given
LEFT JOIN (
    SELECT *, count(*) OVER (PARTITION BY name, is_label) AS matches
    FROM (
        SELECT name, item, false AS is_label FROM given JOIN _hui_catalogue ON $is_item
        UNION ALL
        SELECT name, item, true FROM given JOIN _hui_catalogue ON label = name
    )
    QUALIFY is_label = min(is_label) OVER (PARTITION BY name)
) USING (name)
WHERE CASE
    WHEN $is_ambiguous THEN error(concat($message, '''', name, ''', which names ', matches, ' items: give the id of one.'))
    ELSE true
END
