// The short cut past `RowFitter`. It takes what `JSON.parse` made, changes it in place, and gives up, with undefined,
// wherever the text might say more than the value does or a value does not fit.

import { setField } from "#records";
import { type DataType, type FieldSyntax, INTEGER_BITS } from "#schema";
import { stringFit, wellFormed } from "./fit.ts";

type QuickFit = (value: unknown) => unknown;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && !Array.isArray(value);

/** JavaScript puts keys that are whole numbers first. */
const MAY_HAVE_MOVED = /^\d/;

/** The value must not be null. If the type holds a decimal, the text must have no number that a double rounds. */
export function quickFit(type: DataType, syntax: FieldSyntax): QuickFit {
  const fitString = stringFit(type, syntax);
  const other: QuickFit = value => (typeof value === "string" ? fitString(value) : undefined);
  switch (type.kind) {
    case "string":
      return value => (typeof value === "string" ? wellFormed(value) : undefined);
    case "boolean":
      return value => (typeof value === "boolean" ? value : other(value));
    case "byte":
    case "short":
    case "integer":
    case "long": {
      const limit = 2 ** (INTEGER_BITS[type.kind] - 1);
      return value => (Number.isSafeInteger(value) && Math.abs(value as number) < limit ? value : other(value));
    }
    case "float":
    case "double":
      return value => (typeof value === "number" ? value : other(value));
    case "decimal":
      return value => other(typeof value === "number" ? String(value) : value);
    case "array": {
      const fit = quickFit(type.element, syntax);
      return value => {
        if (!Array.isArray(value)) return other(value);
        for (let i = 0; i < value.length; i++) {
          if (value[i] !== null && (value[i] = fit(value[i])) === undefined) return undefined;
        }
        return value;
      };
    }
    case "map": {
      const [fitKey, fit] = [stringFit(type.key, syntax), quickFit(type.value, syntax)];
      return value => {
        if (!isObject(value)) return other(value);
        const map = new Map<unknown, unknown>();
        for (const name in value) {
          const [key, item] = [fitKey(name), value[name] === null ? null : fit(value[name])];
          if (key === undefined || key === null || item === undefined || MAY_HAVE_MOVED.test(name)) return undefined;
          map.set(key, item);
        }
        return map;
      };
    }
    case "struct": {
      const names = type.fields.map(({ name }) => name);
      const fits = type.fields.map(field => quickFit(field.type, syntax));
      const isInherited = names.map(name => name in Object.prototype);
      // Its key may be spelled with half of an emoji.
      if (names.some(name => name.includes("\ufffd"))) return () => undefined;
      return value => {
        if (!isObject(value)) return other(value);
        for (let i = 0; i < names.length; i++) {
          const item = value[names[i]];
          if (item === undefined || item === null || (isInherited[i] && !Object.hasOwn(value, names[i]))) continue;
          const fitted = fits[i](item);
          if (fitted === undefined) return undefined;
          if (fitted === item) continue;
          if (isInherited[i]) setField(value, names[i], fitted);
          else value[names[i]] = fitted;
        }
        return value;
      };
    }
    default:
      return other;
  }
}
