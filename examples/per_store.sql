-- The two best bundles of each store.
SELECT store, itemset, utility
FROM hui_mine('sales.csv', basket := 'order_id', item := 'name', utility := 'qty * price',
              group_by := 'store', top_k := 2, min_length := 2);
