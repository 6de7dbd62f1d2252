// The paths of get_json_object. DuckDB follows the plain ones; this follows those with `[*]`, those from a column, and
// those that end at a number which Java writes in another way.
import { JsonArray, type JsonNode, JsonObject } from "#formats";
import { byText, type Call, type RowFunction, strict } from "./builtin.ts";
import { compact, looseParser } from "./json.ts";

const EVERY = Symbol("[*]");

/** A key, an index, or every item. */
type Step = string | number | typeof EVERY;

const STEP = /\.([^.[]+)|\['([^']*)'\]|\[(\d+|\*)\]/gy;

/** Nothing for text that is no path. */
export function jsonSteps(path: string): Step[] | undefined {
  const steps = [...path.slice(1).matchAll(STEP)];
  if (`$${steps.map(([step]) => step).join("")}` !== path) return undefined;
  return steps.map(([, plain, quoted, index]) => plain ?? quoted ?? (index === "*" ? EVERY : Number(index)));
}

/** How a match is written: as the whole answer, as an item of an array, or with its own arrays undone too. */
type Place = "whole" | "item" | "flattened";

/** The JSON texts of what the steps lead to. Only a flattened place may have several. */
function follow(node: JsonNode, [step, ...rest]: Step[], place: Place): string[] {
  const inItems = (steps: Step[], inner: Place): string[] =>
    node instanceof JsonArray ? node.items.flatMap(item => follow(item, steps, inner)) : [];
  if (step === undefined) {
    if (place === "flattened" && node instanceof JsonArray) return inItems([], place);
    return [place === "whole" && typeof node === "string" ? node : compact(node)];
  }
  if (typeof step === "string") {
    const member = node instanceof JsonObject ? node.values[node.keys.indexOf(step)] : undefined;
    return member === undefined || member === null ? [] : follow(member, rest, place);
  }
  if (typeof step === "number") {
    const item = node instanceof JsonArray ? node.items[step] : undefined;
    return item === undefined ? [] : follow(item, rest, rest[0] === EVERY ? "item" : place);
  }
  const isDouble = rest[0] === EVERY;
  const found = isDouble ? inItems(rest.slice(1), "flattened") : inItems(rest, place === "whole" ? "item" : place);
  // The outermost `[*]` gives a lone match without brackets.
  return found.length > (isDouble || place === "item" ? 0 : 1) ? [`[${found}]`] : found;
}

/** The setting is whether the second argument is one key, and not a path. */
export function jsonAt({ settings: isKey }: Call<boolean>): RowFunction {
  const parse = looseParser();
  const stepsOf = byText(path => (isKey ? [path] : jsonSteps(path)));
  return strict((text: string, path: string) => {
    const [node, steps] = [parse(text), stepsOf(path)];
    return (node !== undefined && steps ? follow(node, steps, "whole")[0] : undefined) ?? null;
  });
}
