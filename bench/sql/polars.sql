-- TPC-H for Polars, whose SQL has no joins by commas, correlated subqueries or standard intervals. It joins in the order
-- that is written, so small and filtered tables come first.

-- 1
SELECT l_returnflag, l_linestatus, sum(l_quantity) AS sum_qty, sum(l_extendedprice) AS sum_base_price,
  sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
  avg(l_quantity) AS avg_qty, avg(l_extendedprice) AS avg_price, avg(l_discount) AS avg_disc, count(*) AS count_order
FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus;

-- 2
WITH offers AS (
  SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment, ps_supplycost,
    min(ps_supplycost) OVER (PARTITION BY p_partkey) AS lowest
  FROM part JOIN partsupp ON p_partkey = ps_partkey JOIN supplier ON ps_suppkey = s_suppkey
    JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
  WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE')
SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment FROM offers WHERE ps_supplycost = lowest
ORDER BY s_acctbal DESC, n_name, s_name, p_partkey LIMIT 100;

-- 3
SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY revenue DESC, o_orderdate LIMIT 10;

-- 4
WITH late AS (
  SELECT DISTINCT o_orderkey, o_orderpriority FROM orders JOIN lineitem ON o_orderkey = l_orderkey
  WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-10-01' AND l_commitdate < l_receiptdate)
SELECT o_orderpriority, count(*) AS order_count FROM late GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- 5
SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM region JOIN nation ON r_regionkey = n_regionkey JOIN customer ON n_nationkey = c_nationkey
  JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
  JOIN supplier ON l_suppkey = s_suppkey AND n_nationkey = s_nationkey
WHERE r_name = 'ASIA' AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
GROUP BY n_name ORDER BY revenue DESC;

-- 6
SELECT sum(l_extendedprice * l_discount) AS revenue FROM lineitem
WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01' AND l_discount BETWEEN 0.05 AND 0.07
  AND l_quantity < 24;

-- 7
WITH buyers AS (SELECT n_nationkey AS buyer, n_name AS cust_nation FROM nation WHERE n_name IN ('FRANCE', 'GERMANY')),
  sellers AS (SELECT buyer AS seller, cust_nation AS supp_nation FROM buyers),
  shipping AS (
    SELECT supp_nation, cust_nation, extract(year FROM l_shipdate) AS l_year, l_extendedprice * (1 - l_discount) AS volume
    FROM buyers JOIN customer ON buyer = c_nationkey JOIN orders ON c_custkey = o_custkey
      JOIN lineitem ON o_orderkey = l_orderkey JOIN supplier ON l_suppkey = s_suppkey JOIN sellers ON s_nationkey = seller
    WHERE buyer <> seller AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31')
SELECT supp_nation, cust_nation, l_year, sum(volume) AS revenue FROM shipping
GROUP BY supp_nation, cust_nation, l_year ORDER BY supp_nation, cust_nation, l_year;

-- 8
WITH sellers AS (SELECT n_nationkey AS seller, n_name AS supp_nation FROM nation),
  sales AS (
    SELECT extract(year FROM o_orderdate) AS o_year, l_extendedprice * (1 - l_discount) AS volume, supp_nation
    FROM part JOIN lineitem ON p_partkey = l_partkey JOIN orders ON l_orderkey = o_orderkey
      JOIN customer ON o_custkey = c_custkey JOIN nation ON c_nationkey = n_nationkey
      JOIN region ON n_regionkey = r_regionkey JOIN supplier ON l_suppkey = s_suppkey JOIN sellers ON s_nationkey = seller
    WHERE r_name = 'AMERICA' AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
      AND p_type = 'ECONOMY ANODIZED STEEL')
SELECT o_year, sum(CASE WHEN supp_nation = 'BRAZIL' THEN volume ELSE 0 END) / sum(volume) AS mkt_share FROM sales
GROUP BY o_year ORDER BY o_year;

-- 9
WITH profit AS (
  SELECT n_name, extract(year FROM o_orderdate) AS o_year,
    l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity AS amount
  FROM part JOIN partsupp ON p_partkey = ps_partkey JOIN supplier ON ps_suppkey = s_suppkey
    JOIN nation ON s_nationkey = n_nationkey JOIN lineitem ON p_partkey = l_partkey AND ps_suppkey = l_suppkey
    JOIN orders ON l_orderkey = o_orderkey
  WHERE p_name LIKE '%green%')
SELECT n_name, o_year, sum(amount) AS sum_profit FROM profit GROUP BY n_name, o_year ORDER BY n_name, o_year DESC;

-- 10
SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)) AS revenue, c_acctbal, n_name, c_address, c_phone, c_comment
FROM orders JOIN lineitem ON o_orderkey = l_orderkey JOIN customer ON o_custkey = c_custkey
  JOIN nation ON c_nationkey = n_nationkey
WHERE o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1994-01-01' AND l_returnflag = 'R'
GROUP BY c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment ORDER BY revenue DESC LIMIT 20;

-- 11
WITH stock AS (
    SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS worth
    FROM nation JOIN supplier ON n_nationkey = s_nationkey JOIN partsupp ON s_suppkey = ps_suppkey
    WHERE n_name = 'GERMANY' GROUP BY ps_partkey),
  whole AS (SELECT sum(worth) AS total FROM stock)
SELECT ps_partkey, worth FROM stock CROSS JOIN whole WHERE worth * 10000 > total ORDER BY worth DESC;

-- 12
SELECT l_shipmode, sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END) AS high_line_count,
  sum(CASE WHEN o_orderpriority NOT IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END) AS low_line_count
FROM orders JOIN lineitem ON o_orderkey = l_orderkey
WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
  AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'
GROUP BY l_shipmode ORDER BY l_shipmode;

-- 13
WITH plain AS (SELECT o_custkey, o_orderkey FROM orders WHERE o_comment NOT LIKE '%special%requests%'),
  counts AS (
    SELECT c_custkey, count(o_orderkey) AS c_count FROM customer LEFT JOIN plain ON c_custkey = o_custkey GROUP BY c_custkey)
SELECT c_count, count(*) AS custdist FROM counts GROUP BY c_count ORDER BY custdist DESC, c_count DESC;

-- 14
SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
  / sum(l_extendedprice * (1 - l_discount)) AS promo_revenue
FROM lineitem JOIN part ON l_partkey = p_partkey WHERE l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01';

-- 15
WITH revenue AS (
    SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS total_revenue FROM lineitem
    WHERE l_shipdate >= DATE '1996-01-01' AND l_shipdate < DATE '1996-04-01' GROUP BY l_suppkey),
  best AS (SELECT max(total_revenue) AS most FROM revenue)
SELECT s_suppkey, s_name, s_address, s_phone, total_revenue
FROM revenue CROSS JOIN best JOIN supplier ON l_suppkey = s_suppkey WHERE total_revenue = most ORDER BY s_suppkey;

-- 16
WITH blamed AS (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS supplier_cnt
FROM part JOIN partsupp ON p_partkey = ps_partkey ANTI JOIN blamed ON ps_suppkey = s_suppkey
WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
GROUP BY p_brand, p_type, p_size ORDER BY supplier_cnt DESC, p_brand, p_type, p_size;

-- 17
WITH lines AS (
  SELECT l_extendedprice, l_quantity, avg(l_quantity) OVER (PARTITION BY p_partkey) AS usual
  FROM part JOIN lineitem ON p_partkey = l_partkey WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX')
SELECT sum(l_extendedprice) / 7 AS avg_yearly FROM lines WHERE l_quantity < 0.2 * usual;

-- 18
WITH totals AS (SELECT l_orderkey, sum(l_quantity) AS quantity FROM lineitem GROUP BY l_orderkey)
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, quantity
FROM totals JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey WHERE quantity > 300
ORDER BY o_totalprice DESC, o_orderdate LIMIT 100;

-- 19
SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue FROM lineitem JOIN part ON l_partkey = p_partkey
WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
  p_brand = 'Brand#12' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG') AND l_quantity BETWEEN 1 AND 11
    AND p_size BETWEEN 1 AND 5
  OR p_brand = 'Brand#23' AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK') AND l_quantity BETWEEN 10 AND 20
    AND p_size BETWEEN 1 AND 10
  OR p_brand = 'Brand#34' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG') AND l_quantity BETWEEN 20 AND 30
    AND p_size BETWEEN 1 AND 15);

-- 20
WITH shipped AS (
    SELECT l_partkey, l_suppkey, sum(l_quantity) AS quantity FROM part JOIN lineitem ON p_partkey = l_partkey
    WHERE p_name LIKE 'forest%' AND l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
    GROUP BY l_partkey, l_suppkey),
  stocked AS (
    SELECT ps_suppkey FROM shipped JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
    WHERE ps_availqty * 2 > quantity)
SELECT s_name, s_address FROM nation JOIN supplier ON n_nationkey = s_nationkey SEMI JOIN stocked ON s_suppkey = ps_suppkey
WHERE n_name = 'CANADA' ORDER BY s_name;

-- 21
WITH waiting AS (
    SELECT l_orderkey AS waited, l_suppkey AS slow, l_linenumber AS line, s_name
    FROM nation JOIN supplier ON n_nationkey = s_nationkey JOIN lineitem ON s_suppkey = l_suppkey
      JOIN orders ON l_orderkey = o_orderkey
    WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND l_receiptdate > l_commitdate),
  others AS (
    SELECT waited, line, s_name, sum(CASE WHEN l_receiptdate > l_commitdate THEN 1 ELSE 0 END) AS late
    FROM waiting JOIN lineitem ON waited = l_orderkey WHERE l_suppkey <> slow GROUP BY waited, line, s_name)
SELECT s_name, count(*) AS numwait FROM others WHERE late = 0 GROUP BY s_name ORDER BY numwait DESC, s_name LIMIT 100;

-- 22
WITH chosen AS (
    SELECT substr(c_phone, 1, 2) AS cntrycode, c_acctbal, c_custkey FROM customer
    WHERE substr(c_phone, 1, 2) IN ('13', '31', '23', '29', '30', '18', '17')),
  mean AS (SELECT avg(c_acctbal) AS usual FROM chosen WHERE c_acctbal > 0)
SELECT cntrycode, count(*) AS numcust, sum(c_acctbal) AS totacctbal
FROM chosen CROSS JOIN mean ANTI JOIN orders ON c_custkey = o_custkey WHERE c_acctbal > usual
GROUP BY cntrycode ORDER BY cntrycode;
