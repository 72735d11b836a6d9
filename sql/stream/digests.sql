SELECT *, $digest AS digest
FROM _hui_parts, (SELECT decimals FROM _hui_scale)
