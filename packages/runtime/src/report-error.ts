import { types } from "node:util";
import { describeRecord } from "#base";
import type { ErrorReport } from "#plan";
import { type ClassRegistry, encodeRecords, serializerOf } from "#records";

const MAX_TEXT_LENGTH = 16_000;
const MAX_CAUSES = 4;
const MAX_FIELD_BYTES = 64 * 1024;
const MAX_ERROR_BYTES = 1024 * 1024;

function trimmed(text: string): string {
  const half = MAX_TEXT_LENGTH / 2;
  // The end is kept too: a stack's frames come after its message.
  return text.length <= MAX_TEXT_LENGTH ? text : `${text.slice(0, half)} … ${text.slice(-half)}`;
}

function isErrorLike(value: unknown): value is NodeJS.ErrnoException {
  return typeof (value as Error | undefined)?.message === "string";
}

/** `fetch` and many clients say what went wrong only in an error's cause. */
function withCauses(error: Error): string {
  let message = error.message;
  let cause = error.cause;
  for (let depth = 0; depth < MAX_CAUSES && isErrorLike(cause); depth++, cause = cause.cause) {
    const text = cause.message || cause.code;
    if (text && !message.includes(text)) message += `: ${text}`;
  }
  return message;
}

/** Plain, bounded data about whatever a task threw. */
export function reportError(thrown: unknown): ErrorReport {
  try {
    if (!isErrorLike(thrown)) {
      return { name: "Error", message: typeof thrown === "string" ? trimmed(thrown) : describeRecord(thrown) };
    }
    const { name = "Error", stack, code } = thrown;
    return {
      name: trimmed(String(name)),
      message: trimmed(withCauses(thrown)),
      stack: typeof stack === "string" ? trimmed(stack) : undefined,
      code: typeof code === "string" ? trimmed(code) : undefined,
    };
  } catch {
    return { name: "Error", message: "The task threw a value that cannot be read." };
  }
}

function encodedWithin(maxBytes: number, value: () => unknown, classes: ClassRegistry): Uint8Array | undefined {
  try {
    const frames = encodeRecords([value()], classes);
    return frames.length <= maxBytes ? frames : undefined;
  } catch {
    return undefined;
  }
}

/** A copy of an error without the fields that cannot travel, such as the socket in an HTTP client's. */
function portable(value: unknown, classes: ClassRegistry, depth: number): unknown {
  if (typeof value !== "object" || value === null || depth > MAX_CAUSES) return value;
  const prototype = Object.getPrototypeOf(value);
  if (serializerOf(prototype)) return value;
  if (depth > 0 && encodedWithin(MAX_FIELD_BYTES, () => value, classes)) return value;
  const isError = value instanceof Error || types.isNativeError(value);
  if (Array.isArray(value)) return value.map(item => portable(item, classes, depth + 1));
  if (!isError && prototype !== Object.prototype) return value;
  const copy: object = isError ? Object.setPrototypeOf(new Error(), prototype) : {};
  const inherited = isError ? ["name", "message"].filter(name => !Object.hasOwn(value, name)) : [];
  for (const name of [...Object.getOwnPropertyNames(value), ...inherited]) {
    let field: unknown;
    const read = (): unknown => (field = portable(Reflect.get(value, name), classes, depth + 1));
    if (!encodedWithin(MAX_FIELD_BYTES, read, classes)) continue;
    const enumerable = Object.prototype.propertyIsEnumerable.call(value, name);
    Object.defineProperty(copy, name, { value: field, enumerable, writable: true, configurable: true });
  }
  return copy;
}

/** For `ErrorReport.thrown`. */
export function encodeThrown(thrown: unknown, classes: ClassRegistry): Uint8Array | undefined {
  if (typeof thrown !== "object") return undefined;
  return encodedWithin(MAX_ERROR_BYTES, () => portable(thrown, classes, 0), classes);
}
