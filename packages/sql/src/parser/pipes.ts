// The operators that follow `|>`, but for the set operations. Each is one of the steps that ordinary clauses make.
import { fail, sameName, suggest } from "#schema";
import { alias, type Expression, ordinal, STAR, unaliased } from "../model/expression.ts";
import { derive, filter, type Relation, select } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression } from "./expressions.ts";
import { groupingSets, namedWindows, numberAsPlace, organized, selectList } from "./selects.ts";
import { joined, reshaped, sampled } from "./tables.ts";

export function pipeOperator(cursor: Cursor, input: Relation): Relation {
  const at = cursor.position;
  if (cursor.sees("SELECT")) return { ...selectList(cursor), input, windows: namedWindows(cursor), pipe: "SELECT" };
  switch (cursor.acceptAny("EXTEND", "SET", "DROP", "AS", "WHERE", "AGGREGATE", "TABLESAMPLE")) {
    case "EXTEND":
      return { ...select(input, [STAR, ...cursor.list(() => namedExpression(cursor))]), pipe: "EXTEND", at };
    case "SET": {
      let result = input;
      cursor.list(() => (result = assigned(cursor, result)));
      return result;
    }
    case "DROP":
      return select(input, [{ kind: "star", path: [], except: cursor.list(() => [cursor.name()]), at }]);
    case "AS":
      return { kind: "alias", input, name: cursor.name() };
    case "WHERE":
      return filter(input, expression(cursor));
    case "AGGREGATE":
      return { ...aggregated(cursor, input), at };
    case "TABLESAMPLE":
      return sampled(cursor, input);
    default: {
      const result = joined(cursor, input) ?? reshaped(cursor, input) ?? organized(cursor, input);
      return result === input ? cursor.unexpected("a pipe operator, such as SELECT, WHERE or AGGREGATE") : result;
    }
  }
}

function assigned(cursor: Cursor, input: Relation): Relation {
  const at = cursor.position;
  const name = cursor.name();
  if (cursor.sees(".")) fail("|> SET takes the plain name of a column.", at);
  cursor.expect("=");
  const value = alias(expression(cursor), name);
  return derive(input, ({ relation, fields }) => {
    const names = fields.map(field => field.name);
    const items = names.map((other, i) => (sameName(other, name) ? value : ordinal(i)));
    if (!items.includes(value))
      fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", `There is no column \`${name}\` to set.${suggest(name, names)}`, at);
    return { ...select(relation, items), pipe: "SET", at };
  });
}

/** The keys come first in the result. A number among them is the place of a column of the input. */
function aggregated(cursor: Cursor, input: Relation): Relation {
  const key = (): Expression => {
    const at = cursor.position;
    if (groupingSets(cursor))
      fail("|> AGGREGATE cannot have a rollup, a cube or grouping sets. Use SELECT with GROUP BY.", at);
    return numberAsPlace(namedExpression(cursor));
  };
  const aggregates = cursor.sees("GROUP", "BY") ? [] : cursor.list(() => namedExpression(cursor));
  const keys = cursor.accept("GROUP", "BY") ? cursor.list(key) : [];
  return { ...select(input, [...keys, ...aggregates]), groupBy: [keys.map(unaliased)], pipe: "AGGREGATE" };
}
