// Recursion, pipes, SQL functions, variables, and the finer points of names. No statement is awaited but the last.
import { ordered, refused, sql } from "../sql/statements.mjs";

const COUNTING = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t)";
const FUNCTION = "CREATE OR REPLACE TEMPORARY FUNCTION";

export default [
  sql(
    "a recursive table walks a tree, and is read twice",
    `WITH RECURSIVE line AS (
       SELECT id, 0 AS depth, array(name) AS path FROM staff WHERE boss IS NULL
       UNION ALL SELECT s.id, depth + 1, path || array(s.name) FROM line JOIN staff s ON s.boss = line.id)
     SELECT *, (SELECT max(depth) FROM line) AS deepest FROM line`,
  ),
  sql("LIMIT ends a recursion that has no end", `${COUNTING} SELECT n * n AS square FROM t LIMIT 3`),
  sql(
    "each level of a recursion draws anew",
    `WITH RECURSIVE t(n, x) AS (SELECT 1, rand() UNION ALL SELECT n + 1, rand() FROM t WHERE n < 3)
     SELECT count(DISTINCT x) AS n FROM t`,
  ),
  refused("a recursion past its level", `${COUNTING.replace(" AS", " MAX RECURSION LEVEL 2 AS")} FROM t`, /2 levels/),
  refused("a recursion by UNION", `${COUNTING.replace(" ALL", "")} FROM t`, /needs UNION ALL/),
  refused("a recursion through an aggregate", `${COUNTING.replace("n + 1", "max(n)")} FROM t`, /in an aggregate/),
  refused("a recursion that widens a type", `${COUNTING.replace("+ 1", "+ 1L")} FROM t`, /starts as INT/),

  ordered(
    "pipes filter, join, aggregate and sort",
    `FROM staff |> WHERE pay > 0 |> AS s |> LEFT JOIN depts d ON s.dept = d.dept
     |> AGGREGATE sum(pay) AS total, count(*) GROUP BY upper(s.dept) AS unit, pay > 5000 AS high
     |> WHERE total > 4000 |> ORDER BY total DESC |> LIMIT 3`,
  ),
  sql(
    "pipes add, change and drop columns",
    `FROM staff s |> EXTEND pay * 12 AS yearly, yearly + 1 AS more |> SET pay = 0, id = pay - id |> DROP name, bonus`,
  ),
  sql(
    "pipes pivot, unite and take windows",
    `TABLE sold |> SELECT item, q, n |> PIVOT (sum(n) FOR q IN ('q1', 'q2')) |> UNION ALL (SELECT 'oat', 1, 2)
     |> SELECT item, sum(q2) OVER w AS running WINDOW w AS (ORDER BY item)`,
  ),
  refused("an aggregate in a piped SELECT", "FROM staff |> SELECT sum(pay)", /Use \|> AGGREGATE/),
  refused("a column that a piped SELECT left out", "FROM staff |> SELECT id |> WHERE pay > 0", /no column `pay`/),
  sql("FROM may come first", "FROM (FROM staff) SELECT dept, max(pay) WHERE id > 1 GROUP BY dept"),

  sql(
    "a SQL function has defaults, named arguments and casts",
    `${FUNCTION} raised(pay INT, by DOUBLE DEFAULT 0.5, cap INT DEFAULT 7000) RETURNS INT RETURN least(pay * (1 + by), cap);;
     SELECT raised(pay) a, raised('10', cap => 12) b, raised(max(id), 2) c FROM staff GROUP BY pay`,
  ),
  sql(
    "a SQL function may be a subquery, in which a column hides a parameter",
    `${FUNCTION} peers(dept STRING) RETURN SELECT count(*) FROM staff WHERE dept = peers.dept;;
     SELECT name, peers(dept) AS n FROM staff`,
  ),
  sql(
    "a table function is called for each row",
    `${FUNCTION} team(lead INT) RETURNS TABLE (who STRING, rank DOUBLE) RETURN SELECT name, id FROM staff WHERE boss = lead;;
     SELECT name, team.* FROM staff, LATERAL team(id)`,
  ),
  sql(
    "two calls of a function draw apart",
    `${FUNCTION} noise() RETURNS DOUBLE RETURN rand();; SELECT noise() = noise() AS alike FROM range(3)`,
  ),
  refused("a table function as a value", `${FUNCTION} one() RETURNS TABLE RETURN SELECT 1 a;; SELECT one()`, /in FROM/),
  sql(
    "built-in functions take named arguments",
    "SELECT mask('Ab1', digitChar => '#') m, * FROM explode(collection => array(1))",
  ),

  sql(
    "variables keep their values exactly",
    `DECLARE OR REPLACE at = TIMESTAMP '2024-11-03 01:30:00.000001';;
     DECLARE OR REPLACE parts = named_struct('a', array('x, "y"', NULL, 'NULL', '', ' \\\\ '), 'm', map(1.10, X'00FF27'), 'd', 0.1D / 3);;
     DECLARE OR REPLACE span = INTERVAL '-1 02:03:04.5' DAY TO SECOND;;
     SELECT string(at) t, parts.a, hex(session.parts.m[1.10]) bytes, parts.d = 0.1D / 3 AS exact, string(span) s`,
  ),
  sql(
    "variables are set by queries, and columns hide them",
    `DECLARE OR REPLACE pay, top INT DEFAULT 2;; SET VAR (pay, top) = (SELECT min(pay), max(pay) FROM staff);;
     SET VAR top = DEFAULT, pay = pay + top;;
     SELECT pay, session.pay AS held FROM staff ORDER BY id LIMIT top`,
  ),
  refused(
    "a variable that is set by two rows",
    "DECLARE OR REPLACE v INT;; SET VAR (v) = (SELECT id FROM staff)",
    /one row/,
  ),
  sql(
    "EXECUTE IMMEDIATE takes markers, and sets variables",
    `DECLARE OR REPLACE id = 3;; DECLARE OR REPLACE found STRING;;
     EXECUTE IMMEDIATE 'SELECT name FROM staff WHERE id = ?' INTO found USING id;;
     EXECUTE IMMEDIATE concat(upper('select '), ':found AS a, :n + 1 AS b') USING found, 2 AS n`,
  ),
  sql(
    "IDENTIFIER names tables, columns and functions",
    "SELECT IDENTIFIER(:f)(IDENTIFIER('s.' || :c)) AS x FROM IDENTIFIER(:t) s",
    {
      parameters: { f: "max", c: "pay", t: "staff" },
    },
  ),
  sql("IDENTIFIER of more than a name is an error", "SELECT * FROM IDENTIFIER(:t)", {
    parameters: { t: "staff WHERE id = 1" },
    compare: "throws",
    message: /is not a name/,
  }),

  sql(
    "grouping sets after their keys, and grouping__id",
    `SELECT item, q, n > 2 AS many, grouping__id, grouping(q), sum(n) FROM sold GROUP BY item, q, n > 2 GROUPING SETS (item, (item, n > 2))
     UNION ALL SELECT item, NULL, NULL, grouping_id(), grouping(item), 0 FROM sold GROUP BY GROUPING SETS (item)`,
  ),
  sql(
    "maps in any order, and subqueries, are keys",
    `SELECT m['a'] AS a, (SELECT max(id) FROM staff WHERE boss = k) AS last, count(*)
     FROM VALUES (map('a', 1, 'b', 2), 1), (map('b', 2, 'a', 1), 1), (map('a', 3), 3) t(m, k) GROUP BY m, 2`,
  ),
  sql(
    "a subquery in HAVING aggregates the outer groups",
    "SELECT dept FROM staff s GROUP BY dept HAVING EXISTS (SELECT 1 FROM sold WHERE n = max(s.id))",
  ),
  ordered(
    "of an item and a column with one name, the one with the field counts",
    "SELECT home.zip AS home FROM nested GROUP BY home HAVING home.city IS NOT NULL ORDER BY home.city",
  ),
  sql(
    "stars reach outer tables, and leave out fields",
    "SELECT l.* EXCEPT (home.zip, tags), 4 IN (l.id, 1) AS edge FROM nested n, LATERAL (SELECT n.*) l",
  ),
  sql(
    "UNPIVOT of several columns",
    "FROM (SELECT id, pay, boss, id * 2 AS a, pay + 1 AS b FROM staff) UNPIVOT ((x, y) FOR pair IN ((pay, boss), (a, b) AS other))",
  ),
  sql(
    "a window may be another's name",
    "SELECT id, sum(pay) OVER (v) AS s FROM staff TABLESAMPLE (BUCKET 1 OUT OF 1) WINDOW w AS (CLUSTER BY dept), v AS w",
  ),
  sql(
    "window stands inside expressions",
    `SELECT window(t, '2 hours', '1 hour').start AS start, hour(window(t, '2 hours', '1 hour').end) AS last, count(*)
     FROM (SELECT timestamp_seconds(pay) AS t FROM staff) GROUP BY window(t, '2 hours', '1 hour')
     UNION ALL SELECT window(timestamp_seconds(pay), '1 hour').start, id, 0 FROM staff`,
  ),
  sql("SORT BY a column that is not selected", "SELECT id FROM staff SORT BY pay"),
  sql(
    "a pivot by two columns",
    "FROM (SELECT item, q, n FROM sold) PIVOT (sum(n) FOR (item, q) IN (('tea', 'q1'), ('jam', 'q2')))",
  ),
  sql(
    "a part of a variant is named for its last key, and a cast in a struct for its place",
    'SELECT v:a.b::int, v:c[0]::string, to_json(struct(v:a, v:a.b::int, string(n), CAST(n AS LONG))) AS j FROM (SELECT id AS n, parse_json(\'{"a":{"b":1},"c":[2]}\') AS v FROM staff)',
  ),
  sql(
    "settings are put into statements",
    `SET least.pay = 5000;; SELECT id, '\${hivevar:least.pay}' AS p FROM staff WHERE pay > \${least.pay}`,
  ),
];
