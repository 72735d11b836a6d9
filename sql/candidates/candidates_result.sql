SELECT ${groups}window_start, length, generated, coalesce(kept, 0) AS kept
FROM (SELECT scope, len(items) AS length, count(*) AS generated FROM _hui_counted GROUP BY ALL)
LEFT JOIN (SELECT scope, len(items) AS length, count(*) AS kept FROM _hui_found GROUP BY ALL) USING (scope, length)
JOIN _hui_scopes USING (scope)
ORDER BY scope ASC, length ASC
