// What some sample lines of JSON have in common.

export type JsonTemplate = { isNullable: boolean } & (
  | { kind: "none" | "number" | "string" | "boolean" | "other" }
  | { kind: "object"; fields: JsonField[] }
);

export interface JsonField {
  name: string;
  isOptional: boolean;
  value: JsonTemplate;
}

/** Beyond this many fields in all, the scanner would be too large to be fast. */
const MAX_FIELDS = 64;
const MAX_DEPTH = 4;

const NONE: JsonTemplate = { kind: "none", isNullable: false };

function widenFields(known: JsonField[] | undefined, object: Record<string, unknown>, depth: number): JsonField[] {
  const fields = (known ?? []).map(field => ({
    ...field,
    isOptional: field.isOptional || !Object.hasOwn(object, field.name),
  }));
  let next = 0;
  for (const [name, value] of Object.entries(object)) {
    let index = fields.findIndex(field => field.name === name);
    if (index < 0) fields.splice((index = next), 0, { name, isOptional: known !== undefined, value: NONE });
    fields[index].value = widen(fields[index].value, value, depth + 1);
    next = index + 1;
  }
  return fields;
}

function widen(known: JsonTemplate, value: unknown, depth: number): JsonTemplate {
  if (value === null) return { ...known, isNullable: true };
  const { isNullable } = known;
  const kind =
    Array.isArray(value) || depth > MAX_DEPTH ? "other" : (typeof value as "number" | "string" | "boolean" | "object");
  if (known.kind !== "none" && known.kind !== kind) return { kind: "other", isNullable };
  if (kind !== "object") return { kind, isNullable };
  return { kind, isNullable, fields: widenFields("fields" in known ? known.fields : undefined, value as never, depth) };
}

const fieldsIn = (template: JsonTemplate): JsonField[] =>
  template.kind === "object" ? template.fields.flatMap(field => [field, ...fieldsIn(field.value)]) : [];

/** Nothing unless the lines that are JSON are objects. `isSpaced` is for `": "` and `", "`, as Python writes. */
export function templateOf(
  lines: string[],
): { template: JsonTemplate & { kind: "object" }; isSpaced: boolean } | undefined {
  let template = NONE;
  for (const line of lines) {
    try {
      template = widen(template, JSON.parse(line), 0);
    } catch {
      // Such a line will be left to the user's function.
    }
  }
  const fields = fieldsIn(template);
  const isOdd = ({ name }: JsonField): boolean => /[^ -~]/.test(name) || name === "then" || name === "__proto__";
  if (template.kind !== "object" || template.isNullable || fields.length > MAX_FIELDS || fields.some(isOdd))
    return undefined;
  return { template, isSpaced: lines.some(line => /^\{"[^"]*": /.test(line)) };
}
