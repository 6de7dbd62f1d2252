// Functions that make rows.
import { fail, NULL } from "#schema";
import { array } from "../values/literals.ts";
import { constantOf, described, elementOf, entriesOf, nullOf, struct, type Value } from "../values/value.ts";
import type { Definition, Generated } from "./definition.ts";
import { jsonMember } from "./json.ts";

const generator = (signature: string, lower: (...args: Value[]) => Generated): Definition => ({
  kind: "generator",
  signature,
  lower,
});

const explode = (how: Partial<Generated>): Definition =>
  generator("collection any", value => {
    if (value.type.kind === "map") return { items: entriesOf(value), spread: true, ...how };
    return value.type.kind === "array"
      ? { items: value, spread: false, ...how }
      : fail(
          "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
          `Only an array or a map can be exploded, not ${described(value)}.`,
        );
  });

const inline = (outer: boolean): Definition =>
  generator("input array", items =>
    elementOf(items).type.kind === "struct"
      ? { items, spread: true, outer }
      : fail(`inline needs an array of structs, not ${described(items)}.`),
  );

function stack(count: Value, ...values: Value[]): Generated {
  const rows = constantOf<number>(count, "number of rows");
  if (rows < 1) fail("stack needs at least one row.");
  const width = Math.ceil(values.length / rows);
  const row = (index: number): Value =>
    struct(
      Array.from({ length: width }, (_, i) => [
        `col${i}`,
        (values[index * width + i] ?? nullOf(NULL)).with({ nullable: true }),
      ]),
    );
  return { items: array(Array.from({ length: rows }, (_, index) => row(index))), spread: true };
}

export const GENERATORS = {
  explode: explode({}),
  explode_outer: explode({ outer: true }),
  inline: inline(false),
  inline_outer: inline(true),
  json_tuple: generator("json string, ...keys text", (json, ...keys) => ({
    items: array([struct(keys.map((key, i) => [`c${i}`, jsonMember(json, key)]))]),
    spread: true,
  })),
  posexplode: explode({ numbered: true }),
  posexplode_outer: explode({ numbered: true, outer: true }),
  stack: generator("rows int, ...values any", stack),
} satisfies Record<string, Definition>;
