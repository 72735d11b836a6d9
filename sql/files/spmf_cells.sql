SELECT basket, number, sum(units) AS units, sum(abs(sum(units))) OVER (PARTITION BY basket) AS worth
FROM _hui_lines JOIN _hui_names USING (item)
GROUP BY basket, number
