// The FROM clause.
import { call, type Expression } from "../model/expression.ts";
import { type JoinType, type Relation, randomSeed } from "../model/relation.ts";
import { pivot, unpivot } from "../model/reshaping.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression, operation, seesAlias } from "./expressions.ts";
import { query, seesQuery } from "./grammar.ts";

export function fromClause(cursor: Cursor): Relation {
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
  const generator = { ...call(cursor.name(), ...cursor.enclosedList(() => expression(cursor))), at };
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

function joins(cursor: Cursor, first = table(cursor)): Relation {
  let left = first;
  for (;;) {
    const at = cursor.position;
    const natural = cursor.accept("NATURAL");
    const type = joinType(cursor);
    if (type) {
      const lateral = cursor.accept("LATERAL");
      left = { kind: "join", type, left, right: table(cursor), lateral, at };
      if (natural) left.using = "natural";
      else if (cursor.accept("ON")) left.on = expression(cursor);
      else if (cursor.accept("USING")) left.using = cursor.enclosedList(() => cursor.name());
    } else if (natural) cursor.unexpected("JOIN");
    else if (cursor.accept("PIVOT"))
      left = aliased(
        cursor,
        cursor.enclosed(() => pivotClause(cursor, left)),
      );
    else if (cursor.accept("UNPIVOT")) left = aliased(cursor, unpivotClause(cursor, left));
    else return left;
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
    const valueColumn = cursor.name();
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

export function tableName(cursor: Cursor): Relation {
  const at = cursor.position;
  return { kind: "table", path: cursor.list(() => cursor.name(), "."), at };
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

function table(cursor: Cursor): Relation {
  const at = cursor.position;
  if (cursor.sees("VALUES")) return inlineTable(cursor);
  let relation: Relation;
  if (cursor.sees("(")) {
    if (!seesQuery(cursor, 1)) relation = cursor.enclosed(() => cursor.nested(() => fromClause(cursor)));
    else relation = { kind: "alias", input: cursor.enclosed(() => query(cursor)) };
  } else if (!seesAlias(cursor)) cursor.unexpected("a table");
  else if (cursor.peek(1).key !== "(") relation = tableName(cursor);
  else
    relation = { kind: "table-function", name: cursor.name(), args: cursor.enclosedList(() => expression(cursor)), at };
  return aliased(cursor, cursor.accept("TABLESAMPLE") ? sampled(cursor, relation) : relation);
}

function sampled(cursor: Cursor, input: Relation): Relation {
  const [amount, unit] = cursor.enclosed(
    () => [cursor.number(), cursor.acceptAny("PERCENT", "ROWS") ?? cursor.unexpected("PERCENT or ROWS")] as const,
  );
  const seed = cursor.accept("REPEATABLE") ? cursor.enclosed(() => cursor.number()) : randomSeed();
  if (unit === "ROWS") return { kind: "limit", input, count: { kind: "value", value: amount } };
  return { kind: "sample", input, fraction: amount / 100, withReplacement: false, seed };
}

function aliased(cursor: Cursor, input: Relation): Relation {
  if (!cursor.accept("AS") && !seesAlias(cursor)) return input;
  const at = cursor.position;
  const name = cursor.name();
  return {
    kind: "alias",
    input,
    name,
    columns: cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : undefined,
    at,
  };
}
