-- Combinations that lose money: turn the sign of the profit round.
CREATE TABLE lines AS
FROM (VALUES (1, 'printer', -40), (1, 'ink', 15), (2, 'printer', -40), (2, 'paper', -2), (3, 'ink', 15)) AS t(basket, item, profit);

SELECT itemset, -utility AS profit
FROM hui_mine('lines', utility := '-profit', min_utility := 1, min_length := 2, top_k := 10);
