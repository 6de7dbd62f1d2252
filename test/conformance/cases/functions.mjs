// Every function and operator, on edge values and nulls.
import * as documents from "../sql/documents.mjs";
import * as edges from "../sql/edges.mjs";
import * as general from "../sql/expressions.mjs";
import * as formatted from "../sql/formatted.mjs";
import * as overloads from "../sql/overloads.mjs";

const LISTS = [general, formatted, edges, documents, overloads];

const listOf = text => text.trim().split(/\s*(?:; |\n)\s*/);

/** Doubles are compared as numbers. All else is compared as text, which keeps every digit and microsecond. */
export const answered = (name, from, expressions) => ({
  name,
  tolerance: 1e-12,
  given: { from, expressions },
  js: async ({ spark, given }) => {
    const df = spark.sql(`SELECT ${given.expressions.join(", ")} FROM ${given.from}`);
    const types = await df.dtypes();
    const cells = types.map(([, type], i) => (/^(array<)?double/.test(type) ? `c${i}` : `string(c${i}) AS c${i}`));
    const rows = await df
      .toDF(types.map((_, i) => `c${i}`))
      .selectExpr(cells)
      .collect();
    return types.map((column, i) => [...column, ...rows.map(row => row[`c${i}`])]);
  },
  py: `
    df = spark.sql(f"SELECT {', '.join(given.expressions)} FROM {getattr(given, 'from')}")
    types = df.dtypes
    cells = [f"c{i}" if re.match("(array<)?double", type) else f"string(c{i})" for i, (_, type) in enumerate(types)]
    rows = df.toDF(*[f"c{i}" for i in range(len(types))]).selectExpr(*cells).collect()
    return [[*column, *[row[i] for row in rows]] for i, column in enumerate(types)]`,
});

/** Gives the expressions that were not refused. */
const refused = (name, from, expressions) => ({
  name: `refused: ${name}`,
  given: { from, expressions },
  js: async ({ spark, given, hibana }) => {
    const accepted = [];
    for (const expression of given.expressions) {
      const running = (async () => spark.sql(`SELECT ${expression} FROM ${given.from}`).collect())();
      await running.then(
        () => accepted.push(expression),
        error => {
          if (!(error instanceof hibana.HibanaError)) throw error;
        },
      );
    }
    return accepted;
  },
  py: `
    accepted = []
    for expression in given.expressions:
      try:
        spark.sql(f"SELECT {expression} FROM {getattr(given, 'from')}").collect()
        accepted.append(expression)
      except Exception:
        pass
    return accepted`,
});

export default [
  ...LISTS.flatMap(list => list.ANSWERED).map(([name, from, text]) => answered(name, from, listOf(text))),
  ...LISTS.flatMap(list => list.REFUSED).map(([name, from, text]) => refused(name, from, listOf(text))),
];
