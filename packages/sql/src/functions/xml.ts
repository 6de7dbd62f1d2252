import { schemaOfXml, type XmlSyntax } from "#builtins";
import {
  arrayOf,
  BOOLEAN,
  type DataType,
  DOUBLE,
  FLOAT,
  fail,
  holdsType,
  INT,
  isDatetime,
  isNested,
  LONG,
  SHORT,
  STRING,
} from "#schema";
import { builtin } from "../values/builtins.ts";
import { toText } from "../values/printing.ts";
import { changeParts, constantOf, described, text, typed, type Value } from "../values/value.ts";
import { type Definition, dynamic, scripted } from "./definition.ts";
import { timesAsText } from "./json.ts";
import { optionsOf, READING_OPTIONS, readingOf, typeIn } from "./options.ts";

const OPTIONS = {
  ...READING_OPTIONS,
  attributePrefix: "_",
  valueTag: "_VALUE",
  excludeAttribute: false,
  ignoreSurroundingSpaces: true,
  nullValue: undefined as string | undefined,
  rowTag: "ROW",
  indent: "    ",
};

function syntaxOf(given?: Value): XmlSyntax {
  const options = optionsOf(given, OPTIONS, "The functions of XML");
  const reading = readingOf(options);
  return { ...options, ...reading, syntax: { ...reading.syntax, nullValue: options.nullValue } };
}

function fromXml(xml: Value, schema: Value, options?: Value): Value {
  const type = typeIn(schema);
  if (type.kind !== "struct" || holdsType(type, ({ kind }) => ["binary", "interval", "variant"].includes(kind)))
    fail(`The schema of from_xml must name fields, as 'a INT, b STRING' does, with no binary, interval or variant.`);
  return builtin("fromXml", [xml], type, syntaxOf(options));
}

function toXml(row: Value, options?: Value): Value {
  if (row.type.kind !== "struct") fail(`to_xml needs a struct, not ${described(row)}.`);
  const xml = syntaxOf(options);
  const texts = changeParts(
    row,
    row.type,
    type => !isNested(type),
    leaf => (isDatetime(leaf.type) ? typed(timesAsText(xml.syntax)(leaf), STRING) : toText(leaf, true)),
  );
  return builtin("toXml", [texts], STRING, xml);
}

const following = (returns: DataType): Definition => scripted("xml string, path string", returns, "xpath");

export const XML_FUNCTIONS = {
  from_xml: dynamic("xml string, schema text, options? map", fromXml, { shown: xml => `from_xml(${xml})` }),
  schema_of_xml: dynamic(
    "xml text, options? map",
    (xml, options?: Value) => text(schemaOfXml(constantOf(xml, "XML"), syntaxOf(options))),
    {
      isConstant: true,
      shown: xml => `schema_of_xml(${xml})`,
    },
  ),
  to_xml: dynamic("value any, options? map", toXml, { shown: value => `to_xml(${value})` }),
  xpath: following(arrayOf(STRING)),
  xpath_boolean: following(BOOLEAN),
  xpath_double: following(DOUBLE),
  xpath_float: following(FLOAT),
  xpath_int: following(INT),
  xpath_long: following(LONG),
  xpath_number: following(DOUBLE),
  xpath_short: following(SHORT),
  xpath_string: following(STRING),
} satisfies Record<string, Definition>;
