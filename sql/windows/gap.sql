(SELECT max(years) FROM (SELECT year(first_ts) - lag(year(first_ts)) OVER (ORDER BY slot ASC) AS years FROM _hui_parts))
