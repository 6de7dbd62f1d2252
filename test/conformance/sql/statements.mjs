// Cases that are statements over the tables of views.mjs.
import { withTables } from "./views.mjs";

/** Statements are parted by `;;`, and the last one's result counts. Parameters are written alike in both languages. */
export function sql(name, text, { parameters, ...how } = {}) {
  const calls = text
    .split(";;")
    .map(each => `spark.sql(${JSON.stringify(each.trim())}${parameters ? `, ${JSON.stringify(parameters)}` : ""})`);
  return withTables(name, `[${calls.join(", ")}].at(-1)`, `[${calls.join(", ")}][-1]`, how);
}

export const ordered = (name, text, how) => sql(name, text, { compare: "ordered", ...how });
export const refused = (name, text, message) => sql(`${name} is an error`, text, { compare: "throws", message });
