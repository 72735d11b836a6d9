SELECT ${basket_groups}basket, basket.worth, part, (part + row_number() OVER (PARTITION BY part) - 1)::UINTEGER AS basket_id
FROM $baskets AS basket
JOIN (FROM _hui_parts WHERE part IN ($parts)) AS home ON basket.slot = home.slot $same_group
