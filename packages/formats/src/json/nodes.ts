// JSON as it was written: numbers keep their digits, and objects the order of their keys.

export class JsonNumber {
  readonly text: string;
  /** Written with no point and no exponent. */
  readonly isInteger: boolean;

  constructor(text: string, isInteger: boolean) {
    this.text = text;
    this.isInteger = isInteger;
  }

  /** The nearest double. */
  get value(): number {
    return Number(this.isInteger ? this.text : this.text.replace("INF", "Infinity"));
  }
}

export class JsonArray {
  readonly items: JsonNode[] = [];
  text = "";
}

/** Where a key comes twice, the last one counts. */
export class JsonObject {
  readonly keys: string[] = [];
  readonly values: JsonNode[] = [];
  text = "";
}

export type JsonNode = null | boolean | string | JsonNumber | JsonArray | JsonObject;

/** A string's own characters, and the JSON of anything else as it was written. */
export const textOf = (node: JsonNode): string =>
  typeof node === "object" && node !== null ? node.text : String(node);
