(
    SELECT CASE WHEN sum(size * (size - 1) // 2) > $most_pairs + 50 * sum(size) THEN error($message) ELSE true END
    FROM (SELECT count(*) AS size FROM $cells GROUP BY basket_id)
)
