// The parts of Spark SQL that hibana lacks, so that each is refused by its name.
import { fail, type TokenCursor } from "#schema";

const MISSING = {
  collation: "collations (COLLATE). Strings compare by their bytes: use lower() or trim() on both sides",
  scripting: "SQL scripting (BEGIN … END). Run each statement with spark.sql(), and loop in JavaScript",
  procedure: "procedures (CALL)",
  transform: "TRANSFORM … USING, which runs a program. Use a udf, or df.rdd.pipe()",
  multipleInserts: "FROM … INSERT, for one table or several. Write INSERT INTO … SELECT for each",
  buckets: "bucketed tables (CLUSTERED BY … INTO n BUCKETS). Leave the clause out, or use PARTITIONED BY",
  tableArgument: "TABLE(…) arguments. Call the function for each row with LATERAL",
  sampleOfBytes: "TABLESAMPLE by a number of bytes. Use PERCENT or ROWS",
  sampleOnColumn: "TABLESAMPLE (BUCKET … ON …). Filter by pmod(hash(column), buckets)",
  qualify: "QUALIFY, and nor has Spark. Filter the window's column in an outer query, or with |> WHERE",
  describeFunction: "DESCRIBE FUNCTION. SHOW FUNCTIONS lists them",
  javaFunction: "functions of Java classes. Write the function in SQL with RETURN, or use spark.udf.register",
};

export function refuse(feature: keyof typeof MISSING, cursor: TokenCursor): never {
  return fail(`hibana has no ${MISSING[feature]}.`, cursor.position);
}
