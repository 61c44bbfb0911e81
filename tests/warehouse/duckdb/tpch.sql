-- The tables of TPC-H at its proportions, with ten million rows in all and only the columns that
-- the queries need. Each later paragraph is a query in the style of that benchmark.
CREATE TABLE region AS SELECT range::INT r_key, 'R' || range r_name FROM range(5);
CREATE TABLE nation AS SELECT range::INT n_key, 'N' || range n_name, n_key % 5 n_region FROM range(25);
CREATE TABLE supplier AS SELECT range::INT s_key, s_key % 25 s_nation, s_key % 997 s_balance FROM range(12000);
CREATE TABLE customer AS SELECT range::INT c_key, c_key % 25 c_nation, c_key % 5 c_segment, c_key % 991 c_balance FROM range(180000);
CREATE TABLE part AS SELECT range::INT p_key, p_key % 25 p_brand, p_key % 50 p_size, 'T' || p_key % 150 p_type FROM range(240000);
CREATE TABLE partsupp AS SELECT (range // 4)::INT ps_part, ((ps_part + range % 4 * 3000) % 12000)::INT ps_supplier, ps_part % 983 ps_cost FROM range(960000);
CREATE TABLE orders AS SELECT range::INT o_key, o_key % 179999 o_customer, DATE '1992-01-01' + o_key // 750 o_date, o_key % 5 o_priority FROM range(1800000);
CREATE TABLE lineitem AS SELECT (range // 4)::INT l_order, (range % 240000)::INT l_part, l_part % 12000 l_supplier, DATE '1992-01-01' + l_order // 750 l_shipped, (range % 50)::TINYINT l_quantity FROM range(7200000);

SELECT l_quantity, sum(l_part), count(*) FROM lineitem WHERE l_shipped <= DATE '1998-09-02' GROUP BY 1 ORDER BY 1

SELECT s_balance, n_name, p_key FROM part, supplier, partsupp, nation, region
WHERE p_key = ps_part AND s_key = ps_supplier AND p_size = 15 AND p_type LIKE '%5' AND s_nation = n_key AND n_region = r_key AND r_name = 'R1'
AND ps_cost = (SELECT min(ps_cost) FROM partsupp, supplier, nation, region WHERE p_key = ps_part AND s_key = ps_supplier AND s_nation = n_key AND n_region = r_key AND r_name = 'R1')
ORDER BY 1 DESC LIMIT 100

SELECT l_order, sum(l_quantity) FROM customer, orders, lineitem WHERE c_segment = 1 AND c_key = o_customer AND l_order = o_key AND o_date < DATE '1995-03-15' AND l_shipped > DATE '1995-03-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 10

SELECT o_priority, count(*) FROM orders WHERE o_date < DATE '1993-10-01' AND EXISTS (SELECT * FROM lineitem WHERE l_order = o_key AND l_quantity < l_supplier) GROUP BY 1

SELECT n_name, sum(l_quantity) FROM customer, orders, lineitem, supplier, nation, region
WHERE c_key = o_customer AND l_order = o_key AND l_supplier = s_key AND c_nation = s_nation AND s_nation = n_key AND n_region = r_key AND r_name = 'R2' GROUP BY 1

SELECT n1.n_name, n2.n_name, sum(l_quantity) FROM supplier, lineitem, orders, customer, nation n1, nation n2
WHERE s_key = l_supplier AND o_key = l_order AND c_key = o_customer AND s_nation = n1.n_key AND c_nation = n2.n_key
AND ((n1.n_name = 'N1' AND n2.n_name = 'N2') OR (n1.n_name = 'N2' AND n2.n_name = 'N1')) GROUP BY 1, 2

SELECT n_name, year(o_date), sum(l_quantity * ps_cost) FROM part, supplier, lineitem, partsupp, orders, nation
WHERE s_key = l_supplier AND ps_supplier = l_supplier AND ps_part = l_part AND p_key = l_part AND o_key = l_order AND s_nation = n_key AND p_type LIKE '%17%' GROUP BY 1, 2

SELECT ps_part, sum(ps_cost) FROM partsupp, supplier WHERE ps_supplier = s_key GROUP BY 1 HAVING sum(ps_cost) > (SELECT sum(ps_cost) * 0.0001 FROM partsupp)

SELECT orders, count(*) FROM (SELECT c_key, count(o_key) orders FROM customer LEFT JOIN orders ON c_key = o_customer AND o_priority <> 1 GROUP BY 1) GROUP BY 1

WITH revenue AS (SELECT l_supplier, sum(l_quantity) total FROM lineitem GROUP BY 1) SELECT s_key, total FROM supplier, revenue WHERE s_key = l_supplier AND total = (SELECT max(total) FROM revenue)

SELECT p_brand, count(DISTINCT ps_supplier) FROM partsupp, part WHERE p_key = ps_part AND p_size IN (3, 9) AND ps_supplier NOT IN (SELECT s_key FROM supplier WHERE s_balance < 5) GROUP BY 1

SELECT sum(l_quantity) FROM lineitem, part WHERE p_key = l_part AND p_brand = 23 AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_part = p_key)

SELECT c_key, o_key, sum(l_quantity) FROM customer, orders, lineitem WHERE o_key IN (SELECT l_order FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300) AND c_key = o_customer AND o_key = l_order GROUP BY 1, 2 ORDER BY 3 LIMIT 100

SELECT sum(l_quantity) FROM lineitem, part WHERE (p_key = l_part AND p_brand = 12 AND l_quantity < 11) OR (p_key = l_part AND p_brand = 23 AND l_quantity > 20)

SELECT s_key FROM supplier WHERE s_key IN (SELECT ps_supplier FROM partsupp WHERE ps_part IN (SELECT p_key FROM part WHERE p_type LIKE 'T14%') AND ps_cost > (SELECT 0.5 * sum(l_quantity) FROM lineitem WHERE l_part = ps_part AND l_supplier = ps_supplier))

SELECT s_key, count(*) FROM supplier, lineitem l1, orders, nation WHERE s_key = l1.l_supplier AND o_key = l1.l_order AND s_nation = n_key AND n_name = 'N3'
AND EXISTS (SELECT * FROM lineitem l2 WHERE l2.l_order = l1.l_order AND l2.l_supplier <> l1.l_supplier)
AND NOT EXISTS (SELECT * FROM lineitem l3 WHERE l3.l_order = l1.l_order AND l3.l_supplier <> l1.l_supplier AND l3.l_quantity > 5) GROUP BY 1

SELECT c_nation, count(*) FROM customer WHERE c_balance > (SELECT avg(c_balance) FROM customer) AND NOT EXISTS (SELECT * FROM orders WHERE o_customer = c_key) GROUP BY 1

SELECT count(*) FROM lineitem, (SELECT * FROM orders ORDER BY o_date DESC LIMIT 3) WHERE l_shipped > o_date

WITH months AS (SELECT date_trunc('month', o_date) AS month, count(*) AS n FROM orders GROUP BY 1)
SELECT a.month, sum(b.n) FROM months a JOIN months b ON b.month <= a.month GROUP BY 1
