-- Every item of the source with its most frequent name. Of equally frequent ones, the first in order.
SELECT item, arg_min(label, (-uses, label)) FILTER (label IS NOT NULL) AS label
FROM (SELECT item, $label::VARCHAR AS label, count(*) AS uses FROM $rows GROUP BY ALL)
GROUP BY item
