-- To roll up, mine by category. The lines of one category in a basket add up.
SELECT itemset, utility, support
FROM hui_mine('sales.csv', basket := 'order_id', item := 'category', utility := 'qty * price',
              top_k := 3, min_length := 2);
