SELECT ${groups}basket, $utility AS utility, $basket_utility AS basket_utility
FROM _hui_basket_units JOIN _hui_baskets USING (basket_id), _hui_scale
ORDER BY _hui_baskets.part ASC, units DESC, basket ASC
