CASE
    WHEN hash($row) % 256 > 0 THEN true
    WHEN $clock - (FROM _hui_started) > $timeout THEN error($message)
    ELSE true
END
