SELECT decimals, pow(10, decimals) AS factor, fingerprint
FROM $schema._hui_meta
WHERE CASE WHEN ($is_current) THEN true ELSE error($stale) END
