SELECT basket_id, part, worth, item, units
FROM _hui_lines AS line
JOIN $baskets AS home ON line.basket = home.basket $same_group
