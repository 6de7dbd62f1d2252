// Statements and clauses of Spark SQL.
import { ordered, refused, sql } from "../sql/statements.mjs";
import { withTables } from "../sql/views.mjs";

export default [
  sql(
    "names keep the case they are written in",
    "SELECT s.NAME, S.Pay, s.`dept` FROM Staff s, staff t /* a /* nested */ comment */ WHERE s.ID < 3 AND t.id = 1 -- the end",
  ),
  sql(
    "keywords as names",
    "SELECT id AS order, name desc, pay value, dept AS left, 1 date, 2 year, 3 count FROM staff WHERE id = 1",
  ),
  sql("stars", "SELECT * EXCEPT (tags, id), home.*, n.* FROM nested n"),
  sql("an item may use an earlier alias", "SELECT pay * 12 AS yearly, yearly + 1 AS more FROM staff"),
  sql(
    "GROUP BY an alias, a place and an expression",
    "SELECT id % 2 AS odd, upper(dept), pay > 5000, count(*) FROM staff GROUP BY odd, 2, pay > 5000",
  ),
  ordered("GROUP BY ALL and ORDER BY ALL", "SELECT item, q, sum(n) FROM sold GROUP BY ALL ORDER BY ALL"),
  sql(
    "HAVING with an alias, another aggregate, and no groups",
    "SELECT dept, sum(pay) s FROM staff GROUP BY dept HAVING s > 0 AND count(*) > 1 UNION ALL SELECT 'all', sum(pay) FROM staff HAVING min(id) = 1",
  ),
  ordered(
    "ORDER BY what is not selected",
    "SELECT dept FROM staff GROUP BY dept ORDER BY sum(pay) DESC NULLS FIRST, length(dept)",
  ),
  ordered("ORDER BY prefers an item to a column", "SELECT -id AS id, name FROM staff ORDER BY id LIMIT 3 OFFSET 1"),
  ordered(
    "DISTINCT with ORDER BY, and a computed LIMIT",
    "SELECT DISTINCT upper(dept) d, pay FROM staff ORDER BY d DESC, pay LIMIT 1 + 2",
  ),
  ordered("ORDER BY an array and a struct", "SELECT id FROM nested ORDER BY home, tags"),
  sql(
    "the greatest of structs with nulls",
    "SELECT max(home), min(home), sort_array(collect_list(home)), array_min(collect_list(home)), min_by(id, home), count_if(tags < array('c', 'a')) FROM nested",
  ),
  sql(
    "windows of time",
    "SELECT window.start, count(*) FROM staff GROUP BY window(timestamp_seconds(pay), '1 hour', '1 hour', '10 minutes')",
  ),
  sql("a column named all is a key", "SELECT count(*) FROM VALUES (5), (6) t(all) GROUP BY all"),
  ordered("a column named all is sorted by", "SELECT b FROM VALUES (5, 1), (6, 0) t(all, b) ORDER BY all"),
  sql(
    "a key with its operands the other way round",
    "SELECT x + y, x * y, count(*) FROM VALUES (3, 4) t(x, y) GROUP BY GROUPING SETS ((x + y), (y + x), (y * x))",
  ),
  ordered(
    "ORDER BY a name that two items have",
    "SELECT v FROM (SELECT k AS v, 'k', 'k' FROM VALUES ('z'), ('b'), ('c') t(k) ORDER BY k LIMIT 1)",
  ),
  sql(
    "a cube of one column under two names",
    "SELECT a, b, count(*) FROM (SELECT q a, q b FROM sold) GROUP BY CUBE (a, b)",
  ),
  refused("two common tables of one name", "WITH t AS (SELECT 1), t AS (SELECT 2) SELECT * FROM t", /`t` twice/),
  refused("a range with a step of 0", "SELECT * FROM range(1, 9, 0)", /step/),
  sql("a rollup of no rows", "SELECT count(*) FROM sold WHERE n < 0 GROUP BY ROLLUP (item)"),
  sql(
    "a key that begins a longer condition",
    "SELECT id > 1 AND id < 5 AND pay > 0, count(*) FROM staff GROUP BY id > 1 AND id < 5, pay > 0",
  ),
  sql("ROLLUP", "SELECT item, q, sum(n), grouping(q) FROM sold GROUP BY item, q WITH ROLLUP"),
  sql(
    "GROUPING SETS",
    "SELECT item, q, count(item), max(q) FROM sold GROUP BY GROUPING SETS ((item), (q), ()) HAVING grouping_id() > 0",
  ),
  sql(
    "several distinct aggregates",
    "SELECT dept, count(DISTINCT pay), count(DISTINCT boss), avg(DISTINCT pay), sum(pay) FROM staff GROUP BY dept",
  ),
  sql(
    "USING and NATURAL joins",
    "SELECT *, d.dept FROM staff FULL JOIN depts d USING (dept) NATURAL LEFT JOIN (SELECT 1 AS id, 'x' AS mark)",
  ),
  sql(
    "joins by comma, semi and anti",
    "SELECT s.name, b.name FROM staff s, staff b LEFT SEMI JOIN depts d ON d.dept = b.dept ANTI JOIN depts e ON e.city = 'Porto' AND e.dept = b.dept WHERE s.boss = b.id",
  ),
  sql(
    "an outer join with more than equality",
    "SELECT name, city FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND (pay > 6000 OR city = 'Porto')",
  ),
  sql(
    "a join of keys of different types",
    "SELECT name, item FROM staff JOIN sold ON id = n JOIN (SELECT '3' AS text) ON text = id",
  ),
  sql("a join with hints", "SELECT /*+ BROADCAST(d) */ name, city FROM staff s JOIN depts d ON s.dept = d.dept"),
  sql(
    "a lateral subquery",
    "SELECT name, top FROM staff s, LATERAL (SELECT max(pay) AS top FROM staff o WHERE o.dept = s.dept)",
  ),
  sql(
    "set operations and their precedence",
    "SELECT dept FROM staff EXCEPT ALL SELECT dept FROM depts INTERSECT (SELECT 'lab' UNION SELECT NULL)",
  ),
  ordered(
    "ORDER BY over a union",
    "(SELECT name FROM staff ORDER BY id LIMIT 2) UNION SELECT city FROM depts ORDER BY 1 DESC LIMIT 5",
  ),
  sql(
    "correlated subqueries",
    "SELECT name, EXISTS (SELECT * FROM staff o WHERE o.boss = s.id) AS leads, (SELECT name FROM staff b WHERE b.id = s.boss) FROM staff s WHERE pay >= (SELECT avg(pay) FROM staff o WHERE o.dept = s.dept)",
  ),
  sql(
    "IN of two columns, and a subquery in HAVING",
    "SELECT dept, count(*) FROM staff WHERE (dept, pay) IN (SELECT dept, max(pay) FROM staff GROUP BY dept) GROUP BY dept HAVING count(*) >= (SELECT min(n) FROM sold)",
  ),
  sql(
    "NOT IN without nulls, and of no rows",
    "SELECT id FROM staff WHERE dept NOT IN (SELECT dept FROM depts WHERE dept > 'm') OR boss NOT IN (SELECT n FROM sold WHERE n < 0) AND id > 5",
  ),
  sql(
    "common tables: columns, nesting and shadowing",
    "WITH depts(d, n) AS (SELECT dept, count(*) FROM depts GROUP BY 1), big AS (WITH x AS (SELECT * FROM depts) SELECT * FROM x WHERE n > 1) SELECT * FROM depts a JOIN big b ON a.n <= b.n",
  ),
  sql(
    "VALUES and range",
    "SELECT * FROM VALUES (1, 'a'), (2.5D, NULL) AS t(n, s) CROSS JOIN range(1, 6, 3) CROSS JOIN (VALUES (true))",
  ),
  sql(
    "LATERAL VIEW",
    "SELECT id, t.tag, pos, col FROM nested LATERAL VIEW OUTER explode(tags) t AS tag LATERAL VIEW posexplode(array(id, 0)) p",
  ),
  sql("generators as items and tables", "SELECT stack(2, 'a', 1, 'b') AS (k, v), e.col FROM explode(array(1, 2)) e"),
  sql(
    "inline and explode_outer",
    "SELECT id, explode_outer(tags) FROM (SELECT inline(array(struct(id, tags))) FROM nested)",
  ),
  sql(
    "PIVOT",
    "SELECT * FROM (SELECT item, q, n FROM sold) PIVOT (sum(n) AS s, count(n) AS c FOR q IN ('q1' AS first, 'q2'))",
  ),
  sql("UNPIVOT", "SELECT * FROM (SELECT name, pay, boss FROM staff) UNPIVOT (amount FOR what IN (pay AS wage, boss))"),
  sql(
    "a window over groups",
    "SELECT dept, sum(pay) / sum(sum(pay)) OVER () AS share, rank() OVER (ORDER BY count(*) DESC) AS r FROM staff GROUP BY dept",
  ),
  sql(
    "DISTRIBUTE BY, SORT BY and TABLESAMPLE",
    "SELECT id, dept FROM staff TABLESAMPLE (100 PERCENT) DISTRIBUTE BY dept SORT BY id",
  ),
  sql(
    "parameters by name stay values",
    "SELECT :text AS text, name FROM staff WHERE pay > :least AND name <> :text LIMIT :most",
    { parameters: { text: "x' OR '1'='1 \\ :least ?", least: 5000, most: 10 } },
  ),
  sql("parameters by position", "SELECT ? + id AS n, '?' AS mark FROM staff WHERE dept = ?", {
    parameters: [1, "ops"],
  }),
  sql(
    "a view made in SQL",
    "CREATE OR REPLACE TEMP VIEW rich(who, wage) AS SELECT name, pay FROM staff WHERE pay > 5000;; CACHE TABLE rich;; SELECT * FROM rich",
  ),
  sql(
    "a view made in SQL follows the views that it names",
    "CREATE OR REPLACE TEMP VIEW base AS SELECT 1 AS n;; CREATE OR REPLACE TEMP VIEW top AS SELECT n FROM base;; CREATE OR REPLACE TEMP VIEW base AS SELECT 2 AS n;; TABLE top",
  ),
  ordered("DESCRIBE", "DESCRIBE nested"),
  sql(
    "NaN and zero as keys",
    "SELECT string(x), count(*) FROM VALUES (double('NaN')), (double('NaN')), (0D), (-0.0D), (NULL) AS t(x) GROUP BY x",
  ),
  sql(
    "a group of arrays and structs",
    "SELECT tags, home, count(*) FROM (TABLE nested UNION ALL TABLE nested) GROUP BY tags, home",
  ),
  sql(
    "an error in a branch not taken",
    "SELECT CASE WHEN id > 1 THEN 10 / (id - 1) END, if(id < 0, cast(name AS int), 0) FROM staff WHERE id = 1 OR 10 / (id - 1) > 2",
  ),
  sql(
    "a cast after the filter that guards it",
    "SELECT n FROM (SELECT cast(s AS int) AS n FROM (SELECT if(id < 4, string(id), name) AS s FROM staff) WHERE s RLIKE '^[0-9]+$') WHERE n > 1",
  ),
  sql("a division after the filter that guards it", "SELECT id FROM staff WHERE id <> 1 AND 10 / (id - 1) > 2"),
  withTables(
    "a registered function",
    `[spark.udf.register("twice", n => n * 2, "int"), spark.sql("SELECT twice(id), sum(twice(id)) FROM staff GROUP BY twice(id)")][1]`,
    `[spark.udf.register("twice", lambda n: n * 2, "int"), spark.sql("SELECT twice(id), sum(twice(id)) FROM staff GROUP BY twice(id)")][1]`,
  ),
  withTables(
    "a query keeps the view that it was written on",
    `[spark.sql("SELECT * FROM depts"), spark.range(1).createOrReplaceTempView("depts")][0]`,
    `[spark.sql("SELECT * FROM depts"), spark.range(1).createOrReplaceTempView("depts")][0]`,
  ),
  {
    name: "another time zone, across a change of the clocks",
    given: {
      query: `SELECT string(t), hour(t), string(date(t)), long_form, string(t + INTERVAL 1 DAY), string(t + INTERVAL 24 HOURS), string(t + INTERVAL 12 HOURS * 4), string(t + (INTERVAL 1 DAY - INTERVAL 2 HOURS)), unix_timestamp(date_trunc('day', t)), string(t - TIMESTAMP '2024-03-09 00:00:00'), from_unixtime(0), current_timezone()
        FROM (SELECT t, date_format(t, 'HH:mm XXX') AS long_form FROM VALUES (TIMESTAMP '2024-03-09 20:30:00'), (TIMESTAMP '2024-03-10 02:30:00'), (timestamp_seconds(1730622600)), (timestamp_seconds(1730626200)) AS v(t))`,
    },
    js: async ({ spark, given }) => {
      spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles");
      try {
        return (
          await spark
            .sql(given.query)
            .toDF([..."abcdefghijkl"])
            .collect()
        ).map(Object.values);
      } finally {
        spark.sql("SET TIME ZONE 'UTC'");
      }
    },
    py: `
      spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
      try:
        rows = [list(row) for row in spark.sql(given.query).collect()]
      finally:
        spark.sql("SET TIME ZONE 'UTC'")
      return rows`,
  },
  refused("an unknown view", "SELECT * FROM staf, staff", /staf.*staff/),
  refused(
    "a dropped view",
    "CREATE OR REPLACE TEMP VIEW gone AS SELECT 1;; DROP VIEW gone;; SELECT * FROM gone",
    /gone/,
  ),
  refused("a view that is there already", "CREATE TEMP VIEW staff AS SELECT 1", /already/),
  refused("a function that only DuckDB has", "SELECT list_sum(array(1))", /list_sum/),
  refused("a syntax error", "SELECT name FROM staff WHERE (pay > )", /line 1, column 37/),
  refused("an aggregate in WHERE", "SELECT name FROM staff WHERE pay > avg(pay)", /aggregate/),
  refused("a scalar subquery of two rows", "SELECT (SELECT city FROM depts)", /more than one row/i),
  refused("a missing parameter", "SELECT :absent", /absent/),
];
