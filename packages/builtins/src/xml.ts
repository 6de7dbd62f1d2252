// XML as structs, and the reverse. An attribute is a field whose name has a prefix, and repeated elements are an array.
import type { Document, Element } from "@xmldom/xmldom";
import { HibanaError } from "#base";
import {
  arrayOf,
  column,
  type DataType,
  DOUBLE,
  type FieldSyntax,
  fail,
  fieldParser,
  isNumeric,
  LONG,
  NULL,
  PLAIN_SYNTAX,
  STRING,
  settledType,
  structOf,
  TypeGuess,
  typeName,
  type Widening,
  widenType,
} from "#schema";
import { type Call, library, type RowFunction, strict } from "./builtin.ts";
import { typeText, withSortedFields } from "./type-text.ts";

export interface XmlSyntax {
  attributePrefix: string;
  /** The field for the text of an element that also has attributes or children. */
  valueTag: string;
  excludeAttribute: boolean;
  ignoreSurroundingSpaces: boolean;
  syntax: Partial<FieldSyntax>;
  failsFast: boolean;
  corruptColumn: string;
  rowTag: string;
  indent: string;
}

/** It fetches nothing, and expands no entity that a document declares. */
export function parseXml(text: string): Document {
  const { DOMParser } = library<typeof import("@xmldom/xmldom")>("@xmldom/xmldom");
  let problem: string | undefined;
  const onError = (_level: string, message: string): void => {
    if (!message.includes("replacement character")) problem ??= message.split("\n")[0];
  };
  try {
    const document = new DOMParser({ onError, locator: false }).parseFromString(text.trim(), "text/xml");
    if (problem === undefined) return document;
  } catch (error) {
    problem ??= (error as Error).message;
  }
  throw new HibanaError(`'${text.slice(0, 200)}' is not XML: ${problem}.`);
}

/** An element, or the text of an attribute or between elements. */
type Part = Element | string;

const childrenOf = (element: Element): Element[] =>
  [...element.childNodes].filter(node => node.nodeType === node.ELEMENT_NODE) as Element[];

function membersOf(part: Part, xml: XmlSyntax): Map<string, Part[]> {
  if (typeof part === "string") return new Map([[xml.valueTag, [part]]]);
  const members = new Map<string, Part[]>();
  const add = (name: string, member: Part): unknown => members.get(name)?.push(member) ?? members.set(name, [member]);
  if (!xml.excludeAttribute) for (const { name, value } of part.attributes) add(xml.attributePrefix + name, value);
  for (const node of part.childNodes) {
    const isText = node.nodeType === node.TEXT_NODE || node.nodeType === node.CDATA_SECTION_NODE;
    if (node.nodeType === node.ELEMENT_NODE) add(node.nodeName, node as Element);
    else if (isText && node.nodeValue!.trim()) add(xml.valueTag, node.nodeValue!);
  }
  return members;
}

function textOf(part: Part, xml: XmlSyntax): string {
  const text =
    typeof part === "string" ? part : childrenOf(part).length > 0 ? [...part.childNodes].join("") : part.textContent!;
  return xml.ignoreSurroundingSpaces ? text.trim() : text;
}

/** Reads all the parts of one name. Gives undefined if they do not fit. */
type PartsReader = (parts: Part[]) => unknown;

function readerOf(
  type: DataType,
  xml: XmlSyntax,
  syntax: FieldSyntax,
  onMisfit: (problem: string) => void,
): PartsReader {
  const inner = (part: DataType): PartsReader => readerOf(part, xml, syntax, onMisfit);
  if (type.kind === "array") {
    const read = inner(type.element);
    return parts => parts.map(part => read([part])).filter(item => item !== undefined);
  }
  if (type.kind === "map") {
    const read = inner(type.value);
    return parts => new Map(Array.from(membersOf(parts.at(-1)!, xml), ([name, each]) => [name, read(each) ?? null]));
  }
  if (type.kind === "struct") {
    const readers = type.fields.map(field => inner(field.type));
    return parts => {
      const members = membersOf(parts.at(-1)!, xml);
      return type.fields.map(({ name }, i) => (members.has(name) ? (readers[i](members.get(name)!) ?? null) : null));
    };
  }
  const parse = fieldParser(type, syntax);
  return parts => {
    const text = textOf(parts.at(-1)!, xml);
    if (text === xml.syntax.nullValue || (text === "" && type.kind !== "string")) return null;
    const value = parse(type.kind === "boolean" && /^[01]$/.test(text) ? String(text === "1") : text);
    if (value === undefined) onMisfit(`'${text.slice(0, 100)}' is no ${typeName(type)}`);
    return value;
  };
}

export function fromXml({ settings: xml, returns, timeZone }: Call<XmlSyntax>): RowFunction {
  let problem: string | undefined;
  const read = readerOf(
    returns,
    xml,
    { ...PLAIN_SYNTAX, timeZone, ...xml.syntax, isExact: true },
    found => (problem ??= found),
  );
  const fields = returns.kind === "struct" ? returns.fields : [];
  const corrupt = fields.findIndex(({ name, type }) => name === xml.corruptColumn && type.kind === "string");
  return strict((text: string) => {
    let row: unknown[] = fields.map(() => null);
    problem = undefined;
    try {
      row = read([parseXml(text).documentElement!]) as unknown[];
    } catch (error) {
      if (xml.failsFast || !(error instanceof HibanaError)) throw error;
      problem = error.message;
    }
    if (problem && xml.failsFast)
      fail(
        "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
        `from_xml cannot read '${text.slice(0, 200)}': ${problem}. The mode PERMISSIVE gives nulls.`,
      );
    if (corrupt >= 0) row[corrupt] = problem ? text : null;
    return row;
  });
}

export function schemaOfXml(text: string, xml: XmlSyntax): string {
  const widening: Widening = {
    matches: (a, b) => a === b,
    onClash(a, b) {
      const item = (type: DataType): DataType => (type.kind === "array" ? type.element : type);
      const asStruct = (type: DataType): DataType =>
        type.kind === "struct" ? type : structOf([column(xml.valueTag, type)]);
      if (a.kind === "array" || b.kind === "array") return arrayOf(wider(item(a), item(b)));
      if (a.kind === "struct" || b.kind === "struct") return wider(asStruct(a), asStruct(b));
      return isNumeric(a) && isNumeric(b) ? DOUBLE : STRING;
    },
  };
  const wider = (a: DataType, b: DataType): DataType => widenType(a, b, widening);
  function leafType(cell: string): DataType {
    const guess = new TypeGuess({ ...PLAIN_SYNTAX, ...xml.syntax });
    if (cell !== "" && cell !== xml.syntax.nullValue) guess.see(cell);
    return guess.type.kind === "integer" ? LONG : guess.type;
  }
  function typeOf(part: Part, isRoot = false): DataType {
    const members = [...membersOf(part, xml)];
    if (!isRoot && members.every(([name]) => name === xml.valueTag)) return leafType(textOf(part, xml));
    return structOf(
      members.map(([name, parts]) => {
        const type = parts.map(each => typeOf(each)).reduce(wider, NULL);
        return column(name, parts.length > 1 ? arrayOf(type) : type);
      }),
    );
  }
  return typeText(withSortedFields(settledType(typeOf(parseXml(text).documentElement!, true))));
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const IN_TEXT = /[&<]|(?<=\]\])>/g;
const escaped = (text: string, marks: RegExp): string => text.replace(marks, mark => ENTITIES[mark]);

/** Every leaf of the struct is text already. */
export function toXml({ settings: xml }: Call<XmlSyntax>): RowFunction {
  const lineAt = (depth: number): string => xml.indent && `\n${xml.indent.repeat(depth)}`;
  /** One for each item of an array, and none for a null. */
  function elements(name: string, given: unknown, depth: number): string[] {
    const value = given ?? xml.syntax.nullValue;
    if (value === undefined) return [];
    if (!/^[\p{L}_:][\p{L}\p{N}_:.-]*$/u.test(name))
      throw new HibanaError(`'${name}' cannot name an XML element. Rename it.`);
    if (typeof value === "string") return [`<${name}>${escaped(value, IN_TEXT)}</${name}>`];
    if (Array.isArray(value))
      return value.flatMap(item => elements(name, Array.isArray(item) ? { item } : item, depth));
    let [attributes, content, hasChildren] = ["", "", false];
    for (const [key, member] of value instanceof Map ? value : Object.entries(value as object)) {
      const isAttribute = xml.attributePrefix !== "" && key.startsWith(xml.attributePrefix);
      if (typeof member === "string" && key === xml.valueTag) content += escaped(member, IN_TEXT);
      else if (typeof member === "string" && isAttribute)
        attributes += ` ${key.slice(xml.attributePrefix.length)}="${escaped(member, /[&<>"]/g)}"`;
      else {
        const children = elements(key, member, depth + 1);
        content += children.map(child => lineAt(depth + 1) + child).join("");
        hasChildren ||= children.length > 0;
      }
    }
    return [
      content
        ? `<${name}${attributes}>${content}${hasChildren ? lineAt(depth) : ""}</${name}>`
        : `<${name}${attributes}/>`,
    ];
  }
  return strict((row: object) => elements(xml.rowTag, row, 0)[0]);
}
