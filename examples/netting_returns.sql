-- A return on an invoice of its own would count as a basket of its own, and leave the sale standing.
-- So move each return to that customer's latest earlier purchase of the product.
CREATE TABLE lines AS FROM (VALUES
    ('1001', 'ann', DATE '2024-05-01', 'kettle', 1, 30),
    ('1001', 'ann', DATE '2024-05-01', 'toaster', 2, 25),
    ('1002', 'bob', DATE '2024-05-02', 'kettle', 1, 30),
    ('C1003', 'ann', DATE '2024-05-06', 'toaster', -1, 25)
) AS t(invoice, customer, day, product, qty, price);

CREATE VIEW netted AS
SELECT invoice, product, qty * price AS amount FROM lines WHERE qty > 0
UNION ALL
SELECT coalesce(sale.invoice, back.invoice), back.product, back.qty * back.price
FROM (FROM lines WHERE qty < 0) AS back
ASOF LEFT JOIN (FROM lines WHERE qty > 0) AS sale
    ON back.customer = sale.customer AND back.product = sale.product AND back.day >= sale.day;

SELECT itemset, utility
FROM hui_mine('netted', basket := 'invoice', item := 'product', utility := 'amount', top_k := 1, min_length := 2);
