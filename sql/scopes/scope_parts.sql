SELECT scope, part
FROM _hui_scopes JOIN (SELECT part FROM _hui_parts) ON part >= first_basket AND part < first_basket + basket_count
