/** Text that is equal only for values that no code can tell apart, short of by identity. */
export function show(value: any): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  const keys = Object.keys(value);
  if (Array.isArray(value) && keys.length === value.length && !("groups" in value)) return `[${value.map(show)}]`;
  const hidden =
    value instanceof Date
      ? value.getTime()
      : value instanceof Set || value instanceof Map
        ? show([...value])
        : Array.isArray(value)
          ? value.length
          : "";
  return `${Object.getPrototypeOf(value)?.constructor.name}(${hidden}){${keys.map(key => `${key}:${show(value[key])}`)}}`;
}
