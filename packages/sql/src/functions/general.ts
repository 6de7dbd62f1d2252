// Conditions, hashes, conversions and facts about the running task.

import { userInfo } from "node:os";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  countsMonths,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  fail,
  INT,
  isDatetime,
  isNested,
  LONG,
  NULL,
  SHORT,
  STRING,
  TIMESTAMP,
  typeName,
} from "#schema";
import { CATALOG_NAME } from "../catalog/names.ts";
import { PARTITION_ID } from "../execution/contract.ts";
import { builtin } from "../values/builtins.ts";
import { cast, unify } from "../values/casts.ts";
import { unscaled } from "../values/decimals.ts";
import { extract } from "../values/extraction.ts";
import { isMixed, keptApart, totalOf } from "../values/intervals.ts";
import { intValue } from "../values/literals.ts";
import { compare, condition } from "../values/operators.ts";
import { checkOrderable, sortedItems } from "../values/ordering.ts";
import { listed, type Sql, sql, udfSql } from "../values/sql.ts";
import { anyNullable, as, changeParts, described, raiseAs, text, typed, type Value, when } from "../values/value.ts";
import { type Definition, dynamic, NEVER_NULL, native, scalar, scripted } from "./definition.ts";

const coalesce = (...values: Value[]): Value =>
  typed(
    sql`coalesce(${listed(values)})`,
    values[0].type,
    values.every(value => value.nullable),
  );

const firstPresent = (signature: string): Definition => dynamic(signature, coalesce, { lazy: true });

const either = (test: Value, a: Value, b: Value): Value =>
  typed(when(test, keptApart(a, test), keptApart(b, test)), a.type, anyNullable([a, b]));

const nullIf = (a: Value, b: Value): Value => typed(when(compare("=", a, b), "NULL", a), a.type);

const extreme = (name: string): Definition =>
  dynamic("a alike, ...others alike", (...values) => {
    checkOrderable(values[0], "compare");
    const { type } = values[0];
    const present = typed(sql`list_filter([${listed(values)}], lambda each: each IS NOT NULL)`, arrayOf(type));
    // Inside arrays and structs, DuckDB orders nulls otherwise than Spark.
    const piece = isNested(type)
      ? sql`list_extract(${sortedItems(present, "'ASC', 'NULLS FIRST'")}, ${name === "least" ? 1 : -1})`
      : sql`${name}(${listed(values)})`;
    return typed(
      piece,
      type,
      values.every(value => value.nullable),
    );
  });

const conversion = (type: DataType): Definition =>
  dynamic("value any", value => cast(value, type), { shown: value => value });

/** A part of a value, as the number that Spark hashes for it. A long decimal's digits cross as text. */
function hashedNumber(part: Value): Value {
  const { type } = part;
  const number = (piece: Sql, to: DataType): Value => typed(as(piece, to), to);
  if (type.kind === "date") return number(sql`${part} - DATE '1970-01-01'`, INT);
  if (isDatetime(type)) return number(sql`epoch_us(${part})`, LONG);
  if (type.kind === "decimal") return number(unscaled(part), type.precision <= 18 ? LONG : STRING);
  if (type.kind === "interval" && !isMixed(type)) return number(totalOf(part), countsMonths(type) ? INT : LONG);
  return fail(`hash cannot take ${described(part)}. Cast it to a string.`);
}

const hashing = (returns: DataType): Definition =>
  dynamic(
    "...values any",
    (...values) => {
      const isCounted = (type: DataType): boolean =>
        isDatetime(type) || ["decimal", "interval", "variant"].includes(type.kind);
      const args = values.map(value => changeParts(value, value.type, isCounted, hashedNumber));
      return builtin(
        "hashValues",
        args,
        returns,
        values.map(value => value.type),
      );
    },
    NEVER_NULL,
  );

const notTrue = (test: string): string => `'${test}' is not true!`;

/** The Spark whose SQL hibana follows. */
const SPARK_VERSION = "4.1.2";

const currentDatabase: Definition = { kind: "session", signature: "", lower: text, shown: () => "current_schema()" };

const user = dynamic("", () => text(process.env.SPARK_USER ?? userInfo().username));

const sha1 = native("bytes binary", STRING, "sha1");

export const GENERAL = {
  assert_true: scalar(
    "condition boolean, message? text",
    NULL,
    (test, message?: Value) =>
      as(when(test, "NULL", raiseAs("USER_RAISED_EXCEPTION")`${message ?? notTrue(test.shown)}`), NULL),
    {
      nullable: true,
      shown: (test, message = notTrue(test)) => `assert_true(${test}, ${message})`,
    },
  ),
  between: dynamic("x any, low any, high any", (x, low, high) =>
    typed(sql`(${compare(">=", x, low)} AND ${compare("<=", x, high)})`, BOOLEAN, anyNullable([x, low, high])),
  ),
  coalesce: firstPresent("...values alike"),
  crc32: scripted("bytes binary", LONG, "crc32"),
  current_catalog: { kind: "session", signature: "", lower: () => text(CATALOG_NAME) },
  current_database: currentDatabase,
  current_schema: currentDatabase,
  current_user: user,
  equal_null: dynamic("a any, b any", (a, b) => compare("<=>", a, b)),
  greatest: extreme("greatest"),
  hash: hashing(INT),
  if: dynamic(
    "condition any, then alike, otherwise alike",
    (test, a, b) => either(condition(test, "condition of if"), a, b),
    {
      lazy: true,
      shown: (...args) => `(IF(${args.join(", ")}))`,
    },
  ),
  ifnull: firstPresent("value alike, fallback alike"),
  isnotnull: scalar("value any", BOOLEAN, value => sql`(${value} IS NOT NULL)`, {
    nullable: false,
    shown: value => `(${value} IS NOT NULL)`,
  }),
  isnull: scalar("value any", BOOLEAN, value => sql`(${value} IS NULL)`, {
    nullable: false,
    shown: value => `(${value} IS NULL)`,
  }),
  least: extreme("least"),
  md5: native("bytes binary", STRING, "md5"),
  nullif: dynamic("a any, b any", nullIf),
  nullifzero: dynamic("x any", x => nullIf(x, intValue(0))),
  nvl: firstPresent("value alike, fallback alike"),
  nvl2: dynamic(
    "value any, ifPresent alike, ifNull alike",
    (value, a, b) => either(typed(sql`(${value} IS NOT NULL)`, BOOLEAN, false), a, b),
    { lazy: true },
  ),
  raise_error: scalar("message text", NULL, message => as(raiseAs("USER_RAISED_EXCEPTION")`${message}`, NULL), {
    nullable: true,
  }),
  sha: sha1,
  sha1,
  sha2: dynamic("bytes binary, bits int", (bytes, bits) =>
    bits.constant === 256 ? typed(sql`sha256(${bytes})`, STRING) : builtin("sha2", [bytes, bits], STRING),
  ),
  input_file_name: {
    kind: "file",
    signature: "",
    lower: metadata => {
      const url = sql`regexp_replace(${extract(metadata, text("file_path"))}, '^file:/+', 'file:///')`;
      return typed(url, STRING, metadata.nullable);
    },
  },
  spark_partition_id: scalar("", INT, () => sql`${udfSql(PARTITION_ID)}()`, {
    shown: "SPARK_PARTITION_ID",
  }),
  session_user: user,
  typeof: dynamic("value any", value => text(typeName(value.type)), NEVER_NULL),
  user,
  version: dynamic("", () => text(`${SPARK_VERSION} hibana`)),
  xxhash64: hashing(LONG),
  zeroifnull: dynamic("x any", x => coalesce(...unify([x, intValue(0)], "argument of zeroifnull and its 0"))),
} satisfies Record<string, Definition>;

export const CONVERSIONS = {
  bigint: conversion(LONG),
  binary: conversion(BINARY),
  boolean: conversion(BOOLEAN),
  date: conversion(DATE),
  decimal: conversion(decimal(10, 0)),
  double: conversion(DOUBLE),
  float: conversion(FLOAT),
  int: conversion(INT),
  smallint: conversion(SHORT),
  string: conversion(STRING),
  timestamp: conversion(TIMESTAMP),
  tinyint: conversion(BYTE),
} satisfies Record<string, Definition>;
