import { arrayOf, BOOLEAN, column, fail, isNested, STRING, structOf, VARIANT } from "#schema";
import { builtin } from "../values/builtins.ts";
import { type Sql, sql } from "../values/sql.ts";
import { described, typed, unlessNull, type Value } from "../values/value.ts";
import { toVariant, variantPart } from "../values/variants.ts";
import { aggregate, type Definition, dynamic, NEVER_NULL, scalar } from "./definition.ts";
import { typeIn } from "./options.ts";

const parsing = (orNull: boolean): Definition =>
  dynamic("json string", json =>
    builtin("parseJson", [json], VARIANT, orNull).with({ nullable: orNull || json.nullable }),
  );

const getting = (name: string, orNull: boolean): Definition =>
  dynamic(
    "variant variant, path text, type? text",
    (variant, path, type?: Value) => variantPart(variant, path, type ? typeIn(type) : VARIANT, orNull),
    {
      shown: (variant, path) => `${name}(${variant}, ${path})`,
    },
  );

const MEMBERS = arrayOf(structOf([column("key", STRING), { name: "value", type: VARIANT, nullable: false }]), false);

const exploding = (outer: boolean): Definition => ({
  kind: "generator",
  signature: "input variant",
  lower: variant => ({ items: builtin("variantMembers", [variant], MEMBERS), spread: true, numbered: true, outer }),
});

const shapeOf = (variant: Value): Value => builtin("variantType", [variant], STRING);
const schemaOf = (shapes: Sql): Value => builtin("variantSchema", [typed(shapes, arrayOf(STRING))], STRING);

export const VARIANTS = {
  is_variant_null: scalar("variant variant", BOOLEAN, variant => sql`coalesce(${variant} = 'null', false)`, NEVER_NULL),
  parse_json: parsing(false),
  schema_of_variant: scalar("variant variant", STRING, variant =>
    unlessNull([variant], schemaOf(sql`[${shapeOf(variant)}]`)),
  ),
  schema_of_variant_agg: aggregate("variant variant", (fold, variant) =>
    schemaOf(fold("list", [shapeOf(variant)], { distinct: true, where: sql`${variant} IS NOT NULL` })),
  ),
  to_variant_object: dynamic("value any", value =>
    isNested(value.type)
      ? toVariant(value)
      : fail(`to_variant_object needs a struct, an array or a map, not ${described(value)}. Cast it to VARIANT.`),
  ),
  try_parse_json: parsing(true),
  try_variant_get: getting("try_variant_get", true),
  variant_explode: exploding(false),
  variant_explode_outer: exploding(true),
  variant_get: getting("variant_get", false),
} satisfies Record<string, Definition>;
