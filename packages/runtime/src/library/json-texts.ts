import { describeRecord, HibanaError } from "#base";
import { ColumnFinder, JsonArray, JsonObject, JsonParser, JsonSyntaxError } from "#formats";
import type { JsonDialect, JsonInference } from "#plan";
import type { FieldSyntax } from "#schema";

/** What a partition of strings shows of the columns of their JSON. */
export function jsonEvidence(
  { dialect, syntax, inference }: { dialect: JsonDialect; syntax: FieldSyntax; inference: JsonInference },
  _index: number,
  texts: Iterable<unknown>,
): unknown[] {
  const [parser, finder] = [new JsonParser(dialect), new ColumnFinder(inference, syntax)];
  const refuse = (text: unknown, problem: string): never => {
    throw new HibanaError(
      `read.json cannot read ${describeRecord(text)}: ${problem}. Filter such records out, or use from_json.`,
    );
  };
  for (const text of texts) {
    if (text === null || text === undefined) continue;
    try {
      const node = parser.parse(typeof text === "string" ? text : refuse(text, "it is no string"), true);
      const rows = node instanceof JsonArray ? node.items : node === undefined ? [] : [node];
      for (const row of rows) finder.add(row instanceof JsonObject ? row : refuse(text, "a row must be an object"));
    } catch (error) {
      if (error instanceof JsonSyntaxError) refuse(text, error.problem);
      throw error;
    }
  }
  return [finder.evidence];
}
