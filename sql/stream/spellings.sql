-- Format 1 may hold several spellings of one key. Only one of them can take its place.
SELECT min(stored.$key) AS former, today.$key AS spelling
FROM (SELECT DISTINCT $key FROM _hui_rows) AS today
JOIN (SELECT DISTINCT $key FROM $table) AS stored ON stored.$key$collate = today.$key$collate
GROUP BY today.$key
HAVING NOT bool_or(encode(stored.$key::VARCHAR) = encode(today.$key::VARCHAR))
