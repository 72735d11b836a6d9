-- The coalesce keeps this filter from turning the joins of _hui_measured into inner ones.
FROM _hui_measured
WHERE coalesce(confidence >= $min_confidence AND lift >= $min_lift, false)
QUALIFY row_number() OVER (PARTITION BY scope ORDER BY units DESC, len(items) ASC, items ASC, consequent ASC) <= $top_k
