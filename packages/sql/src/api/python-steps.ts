// The steps in which a PySpark client's function turns tables into tables.
import { library } from "#driver";
import type { BatchLayout, PythonFunction, PythonShape } from "#plan";
import type { Field } from "#schema";
import type { Query, Source } from "../execution/contract.ts";
import type { Relation } from "../model/relation.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import { refuseVariants } from "./from-arrow.ts";
import { requirePairedKeys, type Side, sortedSides } from "./group-functions.ts";

function pythonStep(
  method: string,
  frame: DataFrame,
  input: Relation,
  python: () => PythonFunction,
  fields: Field[],
  arrange: (query: Query) => { shape: PythonShape; layout?: BatchLayout },
): DataFrame {
  function through(query: Query): Source {
    refuseVariants(method, query.fields);
    const { shape, layout } = arrange(query);
    const fn = library("runPython", python(), shape, fields);
    return frame.workspace.execution.mapBatches(method, query, { layout, fn, gives: "batches", fields });
  }
  return frame.step(method, { kind: "through", input, through });
}

export const mapInPython = (
  method: string,
  frame: DataFrame,
  python: () => PythonFunction,
  fields: Field[],
): DataFrame => pythonStep(method, frame, frame.relation, python, fields, () => ({ shape: { kind: "partition" } }));

export function applyPythonToGroups(
  method: string,
  sides: Side[],
  python: () => PythonFunction,
  fields: Field[],
): DataFrame {
  const [{ frame, keys }] = sides;
  requirePairedKeys(sides[0], sides.at(-1)!);
  return pythonStep(method, frame, sortedSides(sides), python, fields, query => {
    const widths = query.fields
      .slice(0, sides.length)
      .map(({ type }) => (type.kind === "struct" ? type.fields.length : 0));
    return { shape: { kind: "groups", widths, keys: keys.length }, layout: { keyColumns: keys.length + 1 } };
  });
}
