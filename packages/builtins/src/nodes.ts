// Typed values from parsed JSON, for from_json and for variants. They differ in what a leaf may be, and in what a misfit does.
import { JsonArray, type JsonNode, JsonObject, wellFormed } from "#formats";
import type { DataType } from "#schema";

/** Gives undefined for a node that does not fit. */
export type NodeReader = (node: JsonNode) => unknown;

export interface Reading {
  /** For a type that is not nested. Only a variant's reader is given a null. */
  leaf(type: DataType): NodeReader;
  /** What stands for a node that does not fit. Undefined also spoils the array or the map that holds it. */
  misfit(node: JsonNode, type: DataType): null | undefined;
}

function nestedReader(type: DataType, reading: Reading): NodeReader | undefined {
  switch (type.kind) {
    case "struct": {
      const places = new Map(type.fields.map(({ name }, place) => [name, place]));
      const readers = type.fields.map(field => nodeReader(field.type, reading));
      return node => {
        if (!(node instanceof JsonObject)) return undefined;
        const row: unknown[] = new Array(readers.length).fill(null);
        for (let i = 0; i < node.keys.length; i++) {
          const place = places.get(node.keys[i]);
          const value = place === undefined ? undefined : readers[place](node.values[i]);
          if (value !== undefined) row[place!] = value;
        }
        return row;
      };
    }
    case "array": {
      const read = nodeReader(type.element, reading);
      return node => {
        const items = node instanceof JsonArray ? node.items.map(read) : undefined;
        return items?.includes(undefined) ? undefined : items;
      };
    }
    case "map": {
      const read = nodeReader(type.value, reading);
      return node => {
        if (!(node instanceof JsonObject)) return undefined;
        const values = node.values.map(read);
        return values.includes(undefined)
          ? undefined
          : new Map(node.keys.map((key, i) => [wellFormed(key), values[i]]));
      };
    }
    default:
      return undefined;
  }
}

/** A struct becomes an array of its fields. Of two equal keys, the last counts. */
export function nodeReader(type: DataType, reading: Reading): NodeReader {
  const read = nestedReader(type, reading) ?? reading.leaf(type);
  return node => (node === null && type.kind !== "variant" ? null : (read(node) ?? reading.misfit(node, type)));
}
