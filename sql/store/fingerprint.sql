-- Equal for the same rows in any order.
SELECT concat(count(*), ':', coalesce(sum($row_hash), 0)) AS fingerprint
FROM _hui_rows
