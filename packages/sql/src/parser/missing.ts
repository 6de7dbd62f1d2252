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
  viewSchema: "views WITH SCHEMA BINDING or EVOLUTION. Replace the view when its tables change",
  describeFunction: "DESCRIBE FUNCTION. SHOW FUNCTIONS lists them",
  javaFunction: "functions of Java classes. Write the function in SQL with RETURN, or use spark.udf.register",
};

const MISSING_FUNCTIONS: [names: RegExp, feature: string][] = [
  [/^(collate|collation)$/, MISSING.collation],
  [/^hll_/, "HyperLogLog sketches (hll_…). Use approx_count_distinct, or theta_sketch_agg and its kin"],
  [/^approx_top_k/, "sketches of frequent items (approx_top_k). Group, count, and take the first rows"],
  [/^(java_method|(try_)?reflect)$/, "calls of Java methods. Use spark.udf.register"],
  [/^st_/, "geospatial types or functions (st_…)"],
  [/^(from|to|schema_of)_(avro|protobuf)$/, "functions of Avro or Protobuf. Decode the bytes in a udf"],
  [/^(current_time|make_time|(try_)?to_time|time_diff|time_trunc)$/, "TIME type. Use a timestamp, or date_format"],
];

/** Fails if the function is one of Spark's that hibana lacks. */
export function refuseFunction(name: string): void {
  const [, feature] = MISSING_FUNCTIONS.find(([names]) => names.test(name.toLowerCase())) ?? [];
  if (feature) fail("UNRESOLVED_ROUTINE", `hibana has no function \`${name}\`, since it has no ${feature}.`);
}

export function refuse(feature: keyof typeof MISSING, cursor: TokenCursor): never {
  return fail(`hibana has no ${MISSING[feature]}.`, cursor.position);
}
