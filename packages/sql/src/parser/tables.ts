// The FROM clause.
import { fail } from "#schema";
import { call, type Expression } from "../model/expression.ts";
import { type JoinType, type Relation, randomSeed, type TimeTravel } from "../model/relation.ts";
import { pivot, unpivot } from "../model/reshaping.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression, operation, seesAlias } from "./expressions.ts";
import { query, seesQuery } from "./grammar.ts";
import { refuse } from "./missing.ts";
import { argument, dottedName, seesCall } from "./primaries.ts";

export function fromClause(cursor: Cursor): Relation {
  // The first table has nothing before it to read.
  cursor.accept("LATERAL");
  let relation = joins(cursor);
  for (;;) {
    if (cursor.accept(",")) {
      const lateral = cursor.accept("LATERAL");
      // As in Spark, the joins after a comma take everything before it as their left side.
      relation = joins(cursor, { kind: "join", type: "cross", left: relation, right: table(cursor), lateral });
    } else if (cursor.accept("LATERAL", "VIEW")) relation = joins(cursor, lateralView(cursor, relation));
    else return relation;
  }
}

function lateralView(cursor: Cursor, input: Relation): Relation {
  const outer = cursor.accept("OUTER");
  const at = cursor.position;
  const generator = { ...call(cursor.name(), ...cursor.enclosedList(() => argument(cursor))), at };
  const name = !cursor.sees("AS") && seesAlias(cursor) ? cursor.name() : undefined;
  const columns = cursor.accept("AS") || seesAlias(cursor) ? cursor.list(() => cursor.name()) : undefined;
  return { kind: "generate", input, generator, outer, name, columns, at };
}

function joinType(cursor: Cursor): JoinType | undefined {
  if (cursor.accept("JOIN")) return "inner";
  let word = cursor.acceptAny("INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI");
  if (!word) return undefined;
  if (word === "LEFT") word = cursor.acceptAny("SEMI", "ANTI") ?? word;
  cursor.accept("OUTER");
  cursor.expect("JOIN");
  return word.toLowerCase() as JoinType;
}

/** The join of `left` to the table after it, if one comes next. */
export function joined(cursor: Cursor, left: Relation): Relation | undefined {
  const at = cursor.position;
  const natural = cursor.accept("NATURAL");
  const type = joinType(cursor);
  if (!type) return natural ? cursor.unexpected("JOIN") : undefined;
  const lateral = cursor.accept("LATERAL");
  const join: Relation = { kind: "join", type, left, right: table(cursor), lateral, at };
  if (natural) join.using = "natural";
  else if (cursor.accept("ON")) join.on = expression(cursor);
  else if (cursor.accept("USING")) join.using = cursor.enclosedList(() => cursor.name());
  return join;
}

/** PIVOT or UNPIVOT, if one comes next. */
export function reshaped(cursor: Cursor, input: Relation): Relation | undefined {
  if (cursor.accept("UNPIVOT")) return aliased(cursor, unpivotClause(cursor, input));
  if (!cursor.accept("PIVOT")) return undefined;
  const pivoted = cursor.enclosed(() => pivotClause(cursor, input));
  return aliased(cursor, pivoted);
}

function joins(cursor: Cursor, first = table(cursor)): Relation {
  let left = first;
  for (;;) {
    const next = joined(cursor, left) ?? reshaped(cursor, left);
    if (!next) return left;
    left = next;
  }
}

function pivotClause(cursor: Cursor, input: Relation): Relation {
  const aggregates = cursor.list(() => namedExpression(cursor));
  cursor.expect("FOR");
  const column = operation(cursor);
  cursor.expect("IN");
  return pivot(input, { column, aggregates, values: cursor.enclosedList(() => namedExpression(cursor)) });
}

function unpivotClause(cursor: Cursor, input: Relation): Relation {
  const keepNulls = cursor.accept("INCLUDE", "NULLS");
  cursor.accept("EXCLUDE", "NULLS");
  return cursor.enclosed(() => {
    const valueColumn = cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : cursor.name();
    cursor.expect("FOR");
    const nameColumn = cursor.name();
    cursor.expect("IN");
    return unpivot(input, {
      values: cursor.enclosedList(() => namedExpression(cursor)),
      nameColumn,
      valueColumn,
      keepNulls,
    });
  });
}

/** `VERSION AS OF 3` or `TIMESTAMP AS OF …`, if one comes next. */
export function timeTravel(cursor: Cursor): TimeTravel | undefined {
  const accept = (...words: string[]): boolean =>
    words.some(word => cursor.accept("FOR", word, "AS", "OF") || cursor.accept(word, "AS", "OF"));
  if (accept("TIMESTAMP", "SYSTEM_TIME")) return { timestamp: operation(cursor) };
  if (!accept("VERSION", "SYSTEM_VERSION")) return undefined;
  const given = cursor.parameter();
  if (given) return given.kind === "value" ? { version: given.value } : cursor.unexpected("a version");
  return { version: cursor.peek().kind === "string" ? cursor.string() : cursor.number() };
}

export function tableName(cursor: Cursor): Relation {
  const at = cursor.position;
  return { kind: "table", path: dottedName(cursor), asOf: timeTravel(cursor), at };
}

export function inlineTable(cursor: Cursor): Relation {
  const at = cursor.position;
  cursor.expect("VALUES");
  const row = (): Expression[] => {
    const item = expression(cursor);
    return item.kind === "call" && item.name === "struct" ? item.args : [item];
  };
  return aliased(cursor, { kind: "values", rows: cursor.list(row), at });
}

export function table(cursor: Cursor): Relation {
  if (cursor.sees("VALUES")) return inlineTable(cursor);
  let relation: Relation;
  if (cursor.sees("(")) {
    if (!seesQuery(cursor, 1)) relation = cursor.enclosed(() => cursor.nested(() => fromClause(cursor)));
    else relation = { kind: "alias", input: cursor.enclosed(() => query(cursor)) };
  } else if (!seesAlias(cursor)) cursor.unexpected("a table");
  else relation = seesCall(cursor) ? tableFunction(cursor) : tableName(cursor);
  return aliased(cursor, cursor.accept("TABLESAMPLE") ? sampled(cursor, relation) : relation);
}

function tableFunction(cursor: Cursor): Relation {
  const at = cursor.position;
  const name = dottedName(cursor).join(".");
  return { kind: "table-function", name, args: cursor.enclosedList(() => argument(cursor)), at };
}

/** A fraction of the rows, or a count of them. */
function sampleSize(cursor: Cursor): number | Expression {
  if (cursor.accept("BUCKET")) {
    const buckets = cursor.number();
    cursor.expect("OUT", "OF");
    const fraction = buckets / cursor.number();
    return cursor.sees("ON") ? refuse("sampleOnColumn", cursor) : fraction;
  }
  if (/^\d+[BKMG]$/.test(cursor.peek().key)) refuse("sampleOfBytes", cursor);
  const amount = operation(cursor);
  if (amount.kind === "number" && cursor.accept("PERCENT")) return Number(amount.digits) / 100;
  return cursor.accept("ROWS") ? amount : cursor.unexpected("PERCENT or ROWS");
}

/** What follows TABLESAMPLE. */
export function sampled(cursor: Cursor, input: Relation): Relation {
  const at = cursor.position;
  const size = cursor.enclosed(() => sampleSize(cursor));
  const seed = cursor.accept("REPEATABLE") ? cursor.enclosed(() => cursor.number()) : randomSeed();
  if (typeof size !== "number") return { kind: "limit", input, count: size };
  if (!(size >= 0 && size <= 1)) fail("A sample is from 0 to 100 percent of the rows.", at);
  return { kind: "sample", input, fraction: size, withReplacement: false, seed };
}

function aliased(cursor: Cursor, input: Relation): Relation {
  if (!cursor.accept("AS") && !seesAlias(cursor)) return input;
  const at = cursor.position;
  const name = cursor.sees("(") ? undefined : cursor.name();
  return {
    kind: "alias",
    input,
    name,
    columns: cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : undefined,
    at,
  };
}
