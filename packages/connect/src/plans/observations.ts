// `df.observe`. The metrics go to the client as literals, after the rows of an action.
import { loadArrow } from "#formats";
import { countsMonths, type DataType, MS_PER_DAY, typeName } from "#schema";
import { type DataFrame, Observation } from "#sql";
import { refuse } from "../errors.ts";
import type { ExpressionMessage } from "../wire.ts";
import type { Plan } from "./contract.ts";
import { typeMessage } from "./types.ts";

/** `value` is as Arrow has it. */
function literalMessage(value: unknown, type: DataType): object {
  if (value === null) return { null: typeMessage(type) };
  switch (type.kind) {
    case "long":
    case "timestamp":
      return { [type.kind]: String(value) };
    case "timestamp_ntz":
      return { timestampNtz: String(value) };
    case "decimal":
      return { decimal: { value: `${value}e-${type.scale}` } };
    case "date":
      return { date: Number(value) / MS_PER_DAY };
    case "array": {
      const elements = Array.from(value as unknown[], item => literalMessage(item, type.element));
      return { array: { elementType: typeMessage(type.element), elements } };
    }
    case "map": {
      const [keyType, valueType] = [type.key, type.value].map(typeMessage);
      const entries = value as unknown[][];
      const [keys, values] = [type.key, type.value].map((own, side) =>
        entries.map(entry => literalMessage(entry[side], own)),
      );
      return { map: { keyType, valueType, keys, values } };
    }
    case "struct": {
      const elements = type.fields.map(field => literalMessage(Reflect.get(value as object, field.name), field.type));
      return { struct: { structType: typeMessage(type), elements } };
    }
    case "interval":
    case "variant":
      if (type.kind === "interval" && !countsMonths(type)) return { dayTimeInterval: String(value) };
      return refuse(`an observed ${typeName(type)}`, "Cast it to a string.");
    default:
      return { [type.kind]: value };
  }
}

/** The observation's result is the protocol's message. It is read through Arrow, since a `Date` has no microseconds. */
export function observe(
  frame: DataFrame,
  message: { name: string; metrics: ExpressionMessage[] },
  plan: Plan,
): DataFrame {
  const { name } = message;
  const observation = (plan.notes.observation = new Observation(name));
  observation.read = async query => {
    const { EXACT, tableOf } = await loadArrow();
    const batches = [];
    for await (const batch of frame.workspace.execution.iterateBatches("observe", query)) batches.push(batch);
    const table = tableOf(batches, EXACT);
    const values = query.fields.map(({ type }, index) => literalMessage(table.getChildAt(index).at(0), type));
    return { name, keys: query.fields.map(field => field.name), values };
  };
  return frame.observe(observation, message.metrics.map(plan.column));
}
