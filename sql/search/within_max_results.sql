(SELECT CASE WHEN count(*) > $max_results THEN error($message) ELSE true END FROM $relation)
