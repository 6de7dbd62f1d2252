import { describe, expect, test } from "vitest";
import { arrayOf, column, INT, LONG, quoteText, STRING } from "#schema";
import {
  build,
  expressionsOf,
  factsOf,
  Indivisible,
  type Item,
  Optimiser,
  PlanColumn,
  type PlanTree,
  passed,
  printStatement,
  type Statement,
  statementText,
} from "../src/index.ts";

const optimiser = await Optimiser.open();
const ZONE = "Asia/Kathmandu";
const fields = [column("n", INT), column("s", STRING), column("xs", arrayOf(INT))];
const ROWS = "(VALUES (1, '7', [1, 2]), (2, 'b', []), (2, NULL, NULL), (5, '7', [3])) AS t(n, s, xs)";

const planOf = (sql: string) =>
  optimiser.optimise(
    {
      sql: `WITH t(n, s, xs) AS NOT MATERIALIZED (FROM hibana_source(1)), u(n, s, xs) AS NOT MATERIALIZED (FROM hibana_source(2)) ${sql}`,
      sources: [1, 2].map(id => ({ id, fields, rows: 1000 / id })),
      functions: [{ name: "mine", parameters: [INT], returns: LONG }],
    },
    ZONE,
  );

function nodesOf(node: PlanTree): PlanTree[] {
  if ("input" in node) return [node, ...nodesOf(node.input)];
  if (node.kind === "join") return [node, ...nodesOf(node.left), ...nodesOf(node.right)];
  return "inputs" in node ? [node, ...node.inputs.flatMap(input => nodesOf(input.node))] : [node];
}

const nodes = async (sql: string) => nodesOf((await planOf(sql)).node);

/** What a plan of projections and windows over `t`, or over nothing, computes. */
async function printed(sql: string): Promise<string> {
  const statementOf = (node: PlanTree): Statement<object> => {
    const select = (items: Item[], from: any): Statement<object> => ({ kind: "select", items, from });
    if (node.kind === "project") return select(node.items, statementOf(node.input));
    if (node.kind === "window")
      return select([...node.input.columns.map(passed), ...node.items], statementOf(node.input));
    if (node.kind === "constant") return select(node.columns.map(passed), node.from);
    const items = node.columns.map((column, index) => ({ column, expression: build.position(index) }));
    return select(items, { kind: "input", input: {} });
  };
  const { node, outputs } = await planOf(sql);
  return statementText({ kind: "select", items: outputs.map(passed), from: statementOf(node) }, () => ROWS);
}

/** Each value with its type, as text, which for a double has every digit. */
const shown = (sql: string) =>
  optimiser.evaluate(`SELECT COLUMNS(*)::VARCHAR, typeof(COLUMNS(*)) FROM (${sql}) ORDER BY ALL`, ZONE);

async function expectSame(items: string[], from = ""): Promise<void> {
  const list = items.map((item, index) => `${item} AS v${index}`).join();
  const expected = await shown(`SELECT ${list} ${from && `FROM ${ROWS}`}`);
  expect(await shown(await printed(`SELECT ${list} ${from}`))).toEqual(expected);
}

let seed = 1;
const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
const digits = (count: number) => Array.from({ length: count }, () => below(10)).join("");
const several = (make: () => string) => Array.from({ length: 60 }, make);
const typedAs = (type: string) => (text: string) => `'${text}'::${type}`;

const SCALARS: Record<string, string[]> = {
  integers: [
    ...["-128", "127"].map(typedAs("TINYINT")),
    ...["-2147483648", "0"].map(typedAs("INTEGER")),
    ...["-9223372036854775808", "9007199254740993"].map(typedAs("BIGINT")),
    ...[`${-(2n ** 127n)}`, `${2n ** 127n - 1n}`].map(typedAs("HUGEINT")),
    "'18446744073709551615'::UBIGINT",
  ],
  decimals: [
    "'.0000000000000000001'::DECIMAL(19,19)",
    `'-.${"9".repeat(38)}'::DECIMAL(38,38)`,
    `'${"9".repeat(38)}'::DECIMAL(38,0)`,
    ...several(() => {
      const scale = below(38);
      return `'${below(2) ? "-" : ""}${digits(38 - scale)}.${digits(scale)}'::DECIMAL(38,${scale})`;
    }),
  ],
  doubles: [
    ...["nan", "inf", "-inf", "-0.0", "5e-324", "1.7976931348623157e308", "0.1"].map(typedAs("DOUBLE")),
    ...several(() => `'${digits(17)}e${below(30) - 25}'::DOUBLE`),
  ],
  floats: [
    ...["nan", "inf", "-inf", "-0.0", "1e-45", "3.4028235e38"].map(typedAs("FLOAT")),
    ...several(() => `'${digits(9)}e${below(20) - 15}'::FLOAT`),
  ],
  strings: [
    ...["", "a\0b", "it's", "\\'", '"', " a\n\n   b\r\t", "-- x", "/* x", "select  from (", "$1", "é😀", "1"].map(
      quoteText,
    ),
    "'\\x00\\xFF\\x27'::BLOB",
    "''::BLOB",
  ],
  times: [
    ...["0001-01-01 00:00:00", "1969-12-31 23:59:59.999999", "12345-06-07 08:09:10.000001"].flatMap(text =>
      ["TIMESTAMP", "TIMESTAMPTZ"].map(type => typedAs(type)(text)),
    ),
    "make_date(-7, 6, 5)",
    "INTERVAL '-1 month 2 days -0.000001 seconds'",
  ],
  "nulls and booleans": ["NULL::INTEGER", `NULL::STRUCT("a ""b" DATE[])`, "true", "false"],
};

describe("constants come back exactly", () => {
  test.each(Object.entries(SCALARS))("%s", (_, constants) => expectSame(constants));

  test.each(Object.entries(SCALARS))("%s within lists, maps and structs", (_, constants) =>
    expectSame(constants.slice(0, 25).map(value => `{'a b': [${value}, NULL], 'Select': map([1], [${value}])}`)),
  );
});

test("expressions mean the same once they are printed", () =>
  expectSame(
    [
      "-n - -1",
      "NOT (n IN (1, 3) OR s IS NULL) AND n NOT IN (4, 6)",
      "CASE WHEN n > 2 THEN s WHEN n < 2 THEN 'x' END",
      "coalesce(try_cast(s AS INT), try(s::INT), n) IS DISTINCT FROM 7",
      "s LIKE '_%'",
      "xs[1:n]",
      "list_transform(xs, lambda x, i: list_filter(xs, lambda y: x + i > y * n))",
      `{'a "b': n, 'c': xs}`,
      "row(n, s)",
      "sum(DISTINCT n) FILTER (n > 1) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 3 FOLLOWING EXCLUDE TIES)",
      "lag(s, 1, 'none' IGNORE NULLS) OVER (ORDER BY n DESC, s NULLS LAST)",
      "list(s ORDER BY s DESC) OVER (PARTITION BY n % 2 ORDER BY n, s ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
      "count(*) OVER (ORDER BY n GROUPS 1 PRECEDING)",
    ],
    "FROM t",
  ));

test("a constant that fails is no error in a branch that no row takes", () =>
  expectSame(["CASE WHEN n > 9 THEN CASE WHEN error('no')::INT > 1 THEN 2 ELSE 3 END ELSE 1 END"], "FROM t"));

test.each([
  ["s || 'hibana_row() mine(1) unnest (x)'", { isVolatile: false, explodes: false }],
  ["mine(n)", { isVolatile: true }],
  ["n + hibana_partition()", { isVolatile: true }],
  ["unnest(xs)", { explodes: true }],
  ["coalesce(try_cast(s AS INT), error(s))", { isVolatile: false, canFail: true }],
  ["try_cast(s AS INT) > 3", { canFail: false }],
])("the facts of %s", async (item, facts) => {
  const items = (await nodes(`SELECT ${item} FROM t`)).flatMap(node => (node.kind === "project" ? node.items : []));
  expect(factsOf(expressionsOf(items).find(({ kind }) => kind !== "column")!)).toMatchObject(facts);
});

test("a filter on a scan is a list of trees over its columns, with constants folded", async () => {
  const all = await nodes("SELECT s FROM t WHERE n > coalesce(try_cast('3' AS INT), error('no')) AND s IS NOT NULL");
  const filter = all.find(node => node.kind === "filter")!;
  const [n, s] = filter.input.columns;
  expect(filter.input).toMatchObject({ kind: "scan", source: 1 });
  expect(filter.conditions).toHaveLength(2);
  expect(filter.conditions).toContainEqual(build.operator("IS NOT NULL", s));
  expect(filter.conditions.find(condition => factsOf(condition).columns.has(n))).toMatchObject(
    build.operator(">", n, build.cast(build.integer(3), "INTEGER")),
  );
});

test.each([
  ["n IN (SELECT n FROM u)", "semi"],
  ["NOT EXISTS (FROM u WHERE u.n = t.n)", "anti"],
  ["n NOT IN (SELECT n FROM u)", "mark"],
  ["n NOT IN (SELECT coalesce(try_cast(s AS INT), error(s)) FROM u WHERE u.s = t.s)", "mark"],
  ["n = (SELECT n FROM u WHERE u.s = t.s)", "single"],
])("%s is a %s join", async (condition, type) => {
  const joins = (await nodes(`FROM t WHERE ${condition}`)).filter(node => node.kind === "join");
  expect(joins.map(join => join.type)).toContain(type);
});

test("a rollup has its sets, and each aggregate once", async () => {
  const all = await nodes("SELECT n, s, sum(n), sum(n) + 1, grouping(s) FROM t GROUP BY ROLLUP (n, s)");
  const { sets, calls, groupings } = all.find(node => node.kind === "aggregate")!;
  expect(sets!.map(set => set.length).sort()).toEqual([0, 1, 2]);
  expect(calls.map(({ expression }) => expression.name)).toEqual(["sum"]);
  expect(groupings).toHaveLength(1);
});

test("the limit of a correlated subquery numbers rows in the order of a sort below it", async () => {
  const all = await nodes("SELECT (SELECT s FROM (FROM u WHERE u.n = t.n ORDER BY xs DESC NULLS LAST) LIMIT 1) FROM t");
  expect(all.map(({ kind }) => kind)).not.toContain("sort");
  expect(all.find(node => node.kind === "window")!.items).toMatchObject([
    { expression: { over: { order: [{ key: { label: "xs" }, direction: "DESC NULLS LAST" }] } } },
  ]);
});

test("a plan that is not understood is refused, and a mistake in the query is not taken for one", async () => {
  const recursive = "FROM (WITH RECURSIVE r(n) AS (SELECT n FROM t UNION SELECT n + 1 FROM r WHERE n < 9) FROM r)";
  await expect(planOf(recursive)).rejects.toBeInstanceOf(Indivisible);
  await expect(planOf("SELECT missing FROM t")).rejects.not.toBeInstanceOf(Indivisible);
});

test("a printed statement lists the functions that it calls, and not those that its strings name", () => {
  const expressions = [build.partition(), build.string("mine(1)")];
  const items = expressions.map(expression => ({ column: new PlanColumn("x"), expression }));
  const { calls, usesPartition } = printStatement({ kind: "select", items, from: { kind: "row" } });
  expect([usesPartition, calls("mine")]).toEqual([true, false]);
});
