-- Margins live in a table of their own: join it in, and mine by profit.
CREATE TABLE margins AS
FROM (VALUES ('T1', 2.10), ('S1', 1.00), ('J1', 1.50), ('C1', 1.20), ('M1', -0.30), ('B1', 0.10)) AS t(product, margin);

SELECT labels, utility AS profit
FROM hui_mine('(FROM ''sales.csv'' JOIN margins USING (product))',
              basket := 'order_id', item := 'product', label := 'name', utility := 'qty * margin',
              top_k := 3, min_length := 2);
