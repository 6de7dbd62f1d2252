// Whole queries: WITH, set operations and pipes.
import { fail } from "#schema";
import { STAR } from "../model/expression.ts";
import { type CommonTable, type Relation, type SetOperator, select } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { seesQuery } from "./grammar.ts";
import { refuse } from "./missing.ts";
import { pipeOperator } from "./pipes.ts";
import { organized, selectQuery } from "./selects.ts";
import { fromClause, inlineTable, tableName } from "./tables.ts";

export function query(cursor: Cursor): Relation {
  return cursor.nested(() => {
    const tables = commonTables(cursor);
    const body = piped(cursor);
    return tables ? { kind: "with", tables, body } : body;
  });
}

/** The WITH clause, if one comes next. */
export function commonTables(cursor: Cursor): CommonTable[] | undefined {
  if (!cursor.accept("WITH")) return undefined;
  const isRecursive = cursor.seesName(1) && cursor.peek(1).key !== "AS" && cursor.accept("RECURSIVE");
  const names = new Set<string>();
  return cursor.list(() => {
    const at = cursor.position;
    const name = cursor.name();
    if (names.has(name)) fail("DUPLICATED_CTE_NAMES", `WITH defines \`${name}\` twice. Rename one of them.`, at);
    names.add(name);
    const columns = cursor.sees("(") && !seesQuery(cursor, 1) ? cursor.enclosedList(() => cursor.name()) : undefined;
    const maxLevel = cursor.accept("MAX", "RECURSION", "LEVEL") ? cursor.number() : undefined;
    cursor.accept("AS");
    const recursion = isRecursive ? { maxLevel } : undefined;
    return { name, columns, recursion, query: cursor.enclosed(() => query(cursor)) };
  });
}

function piped(cursor: Cursor): Relation {
  let result = organized(cursor, unions(cursor, term(cursor)));
  while (cursor.accept("|>")) {
    const step = setOperation(cursor, result, [...LOOSE, "INTERSECT"], term) ?? pipeOperator(cursor, result);
    result = organized(cursor, unions(cursor, step));
  }
  return result;
}

type SetWord = SetOperator | "MINUS";
type Operand = (cursor: Cursor) => Relation;

/** INTERSECT binds more tightly than these. */
const LOOSE: SetWord[] = ["UNION", "EXCEPT", "MINUS"];

function setOperation(cursor: Cursor, left: Relation, words: SetWord[], operand: Operand): Relation | undefined {
  const at = cursor.position;
  const word = cursor.acceptAny(...words);
  if (!word) return undefined;
  const all = cursor.acceptAny("ALL", "DISTINCT") === "ALL";
  return { kind: "set", operator: word === "MINUS" ? "EXCEPT" : word, all, left, right: operand(cursor), at };
}

function setOperations(cursor: Cursor, first: Relation, words: SetWord[], operand: Operand): Relation {
  let left = first;
  for (;;) {
    const next = setOperation(cursor, left, words, operand);
    if (!next) return left;
    left = next;
  }
}

const intersections = (cursor: Cursor, first = term(cursor)): Relation =>
  setOperations(cursor, first, ["INTERSECT"], term);

const unions = (cursor: Cursor, first: Relation): Relation =>
  setOperations(cursor, intersections(cursor, first), LOOSE, intersections);

function term(cursor: Cursor): Relation {
  if (cursor.sees("(")) return cursor.enclosed(() => query(cursor));
  if (cursor.accept("TABLE")) return tableName(cursor);
  if (cursor.sees("VALUES")) return inlineTable(cursor);
  if (cursor.sees("MAP") || cursor.sees("REDUCE")) refuse("transform", cursor);
  if (cursor.sees("BEGIN") || (cursor.peek(2).key === "BEGIN" && cursor.peek(1).key === ":"))
    refuse("scripting", cursor);
  if (cursor.sees("CALL")) refuse("procedure", cursor);
  if (!cursor.accept("FROM")) return selectQuery(cursor);
  const from = fromClause(cursor);
  if (cursor.sees("MAP") || cursor.sees("REDUCE")) refuse("transform", cursor);
  // The word INSERT may have been taken for the table's alias.
  if (["INSERT", "INTO", "OVERWRITE"].includes(cursor.peek().key)) refuse("multipleInserts", cursor);
  return cursor.sees("SELECT") ? selectQuery(cursor, from) : select(from, [STAR]);
}
