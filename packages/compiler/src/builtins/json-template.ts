// What some sample lines of JSON have in common.

export type JsonTemplate = { isNullable: boolean } & (
  | { kind: "none" | "number" | "string" | "boolean" | "other" }
  | { kind: "object"; fields: JsonField[] }
  | { kind: "array"; item: JsonTemplate }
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
    depth > MAX_DEPTH
      ? "other"
      : Array.isArray(value)
        ? "array"
        : (typeof value as "number" | "string" | "boolean" | "object");
  if (known.kind !== "none" && known.kind !== kind) return { kind: "other", isNullable };
  if (kind === "array") {
    const first = "item" in known ? known.item : NONE;
    return {
      kind,
      isNullable,
      item: (value as unknown[]).reduce<JsonTemplate>((item, next) => widen(item, next, depth + 1), first),
    };
  }
  if (kind !== "object") return { kind, isNullable };
  return { kind, isNullable, fields: widenFields("fields" in known ? known.fields : undefined, value as never, depth) };
}

const fieldsIn = (template: JsonTemplate): JsonField[] =>
  template.kind === "object" ? template.fields.flatMap(field => [field, ...fieldsIn(field.value)]) : [];

const isOdd = ({ name }: JsonField): boolean => /[^ -~]/.test(name) || name === "then" || name === "__proto__";

const canScan = (template: JsonTemplate): boolean =>
  fieldsIn(template).length <= MAX_FIELDS && !fieldsIn(template).some(isOdd);

export const hasFixedFields = (template: JsonTemplate): boolean =>
  template.kind === "object" && !template.fields.some(field => field.isOptional);

/** What an array's items are like, if a scanner can make them. */
export function scannableItem(template: JsonTemplate): JsonTemplate | undefined {
  if (template.kind !== "array") return undefined;
  const { item } = template;
  const isRegular = hasFixedFields(item) || ["number", "string", "boolean", "array"].includes(item.kind);
  return isRegular && canScan(item) ? item : undefined;
}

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
  if (template.kind !== "object" || template.isNullable || !canScan(template)) return undefined;
  return { template, isSpaced: lines.some(line => /^\{"[^"]*": /.test(line)) };
}
