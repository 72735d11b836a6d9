(SELECT max(years) FROM (SELECT (epoch(first_ts) - lag(epoch(first_ts)) OVER (ORDER BY slot ASC)) / 31557600 AS years FROM _hui_parts))
