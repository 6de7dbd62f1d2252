import { HibanaError, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(() => spark.stop());

test.each([
  ["SELEC 1", "ParseException", "PARSE_SYNTAX_ERROR", "42601"],
  ["SELECT absent FROM range(1)", "AnalysisException", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703"],
  ["SELECT * FROM absent", "AnalysisException", "TABLE_OR_VIEW_NOT_FOUND", "42P01"],
  ["SELECT * FROM csv.`absent`", "AnalysisException", "PATH_NOT_FOUND", "42K03"],
  ["SELECT absent(1)", "AnalysisException", "UNRESOLVED_ROUTINE", "42883"],
  ["SELECT 1 / id FROM range(1)", "ArithmeticException", "DIVIDE_BY_ZERO", "22012"],
  ["SELECT 9223372036854775807 + id FROM range(2)", "ArithmeticException", "ARITHMETIC_OVERFLOW", "22003"],
  ["SELECT tinyint(id) FROM range(200)", "ArithmeticException", "CAST_OVERFLOW", "22003"],
  ["SELECT int('x' || id) FROM range(1)", "NumberFormatException", "CAST_INVALID_INPUT", "22018"],
  ["SELECT array(1)[int(id)] FROM range(2)", "ArrayIndexOutOfBoundsException", "INVALID_ARRAY_INDEX", "22003"],
  ["SELECT 1 % id FROM range(1)", "ArithmeticException", "REMAINDER_BY_ZERO", "22012"],
  ["SELECT sum(9223372036854775807) FROM range(2)", "ArithmeticException", "ARITHMETIC_OVERFLOW", "22003"],
  ["SELECT id, count(*) FROM range(1)", "AnalysisException", "MISSING_GROUP_BY", "42803"],
  ["SELECT id FROM range(1) WHERE sum(id) > 0", "AnalysisException", "INVALID_WHERE_CONDITION", "42903"],
  ["SELECT parse_json('1.5')::date", "SparkRuntimeException", "INVALID_VARIANT_CAST", "22023"],
  ["SELECT raise_error('Map keys must be unique')", "SparkRuntimeException", "USER_RAISED_EXCEPTION", "P0001"],
])("%s", async (sql, ...expected) => {
  const error = await (async () => spark.sql(sql).collect())().catch(error => error);
  expect(error).toBeInstanceOf(HibanaError);
  expect([error.name, error.getCondition(), error.getSqlState()]).toEqual(expected);
  expect(error.message).not.toContain(expected[1]);
});
