-- Each item's most frequent name. Of equally frequent ones, the first in order.
SELECT item, arg_min(label, (-uses, label)) AS label
FROM (SELECT item, label::VARCHAR AS label, count(*) AS uses FROM _hui_rows WHERE label IS NOT NULL GROUP BY ALL)
GROUP BY item
