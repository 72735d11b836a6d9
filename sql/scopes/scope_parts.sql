SELECT scope, part
FROM _hui_scopes JOIN (SELECT DISTINCT part FROM _hui_baskets) ON part >= first_basket AND part < first_basket + basket_count
