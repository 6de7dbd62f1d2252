import fs from "node:fs";
import { expect, test } from "vitest";
import { parametersOf, usage } from "../src/functions/parameters.ts";
import { FUNCTION_GROUPS, functionNames } from "../src/functions/table.ts";

const CONFORMANCE = new URL("../../../test/conformance/", import.meta.url);

const row = ([name, { signature }]: [string, { signature: string }]) => {
  const defaults = parametersOf(signature).flatMap(each =>
    each.fallback ? `\`${each.name} = ${each.fallback}\`` : [],
  );
  return `| \`${usage(name, signature)}\` | ${defaults.join(", ")} |`;
};

const section = ([title, group]: [string, object]) =>
  [`## ${title}`, "", "| Call | Defaults |", "| --- | --- |", ...Object.entries(group).map(row), ""].join("\n");

const page = () => `# SQL functions

<!-- Generated from packages/sql/src/functions by \`npm run docs:functions\`. -->

These ${functionNames().length} functions have Spark 4's names and meanings, in SQL and in \`functions\`. Any other name is an error.
[Another page](sql-differences.md) lists the differences from Spark. An argument in brackets may be left out, and
one with \`…\` may be repeated.

In \`functions\`, as in PySpark, a string names a column, except where a function takes a pattern, a format, a separator or
a value to look for. \`trim\`, \`ltrim\` and \`rtrim\` take the column first there. It also has \`col\`, \`lit\`, \`expr\`, \`when\`,
\`udf\`, \`call_function\`, \`call_udf\`, \`timestamp_add\`, \`timestamp_diff\`,
\`broadcast\`, \`count_distinct\`, \`sum_distinct\`, \`negate\`, \`bitwise_not\`, \`asc\` and \`desc\`.

${Object.entries(FUNCTION_GROUPS).map(section).join("\n")}`;

test("docs/sql-functions.md matches the table (`npm run docs:functions` writes it again)", async () => {
  await expect(page()).toMatchFileSnapshot("../../../docs/sql-functions.md");
});

test("every function is called in a case that real Spark answered", () => {
  const cases = [
    "sql/expressions.mjs",
    "sql/formatted.mjs",
    "sql/documents.mjs",
    "sql/overloads.mjs",
    "cases/sql.mjs",
    "cases/dataframe-methods.mjs",
    "cases/dataframe-files.mjs",
  ]
    .map(file => fs.readFileSync(new URL(file, CONFORMANCE), "utf8"))
    .join("\n");
  expect(functionNames().filter(name => !new RegExp(`\\b${name}\\(`).test(cases))).toEqual([]);
});
