import { types } from "node:util";
import { remembered } from "#base";
import type { PackageExport } from "../format.ts";
import { isObject } from "../reflection.ts";
import { partsOf, variablesOf } from "../set-up/parts.ts";
import type { Visit } from "./graph.ts";
import { FunctionInternals } from "./inspector.ts";

const found = new WeakMap<object, Map<unknown, string[]>>();

/** The symbols in the scopes of an exported function, or of a prototype's first method, and the steps to each. */
function symbolsNear(exported: object): Map<unknown, string[]> {
  return remembered(found, exported, () => {
    if (types.isProxy(exported)) return new Map();
    const isFunction = typeof exported === "function";
    const [step, fn] = isFunction ? [] : ([...partsOf(exported)].find(([, part]) => typeof part === "function") ?? []);
    if (!isFunction && !fn) return new Map();
    const internals = new FunctionInternals((fn as object) ?? exported);
    const names = internals.scopes.flatMap(({ object }) => Object.keys(object).map(name => `$${name}`));
    const symbols = [...variablesOf(internals, names)].filter(([, value]) => typeof value === "symbol");
    return new Map(symbols.map(([variable, symbol]) => [symbol, step ? [step, variable] : [variable]]));
  });
}

/**
 * A package's code goes by name, and in a slot uses that copy's symbols. So a symbol that it keeps to itself, but has put
 * on an object that goes by value, has to go by name too. This finds such symbols once a walk is over.
 */
export function namePackageSymbols(visits: Visit[]): void {
  const symbols = visits.filter(({ node }) => node?.kind === "symbol" && node.id !== undefined);
  if (symbols.length === 0) return;
  for (const { node, value } of visits.filter(visit => visit.node?.kind === "export")) {
    if (!isObject(value)) continue;
    const { package: key, file, path, steps = [] } = node as PackageExport;
    for (const visit of symbols) {
      const more = visit.node!.kind === "symbol" && symbolsNear(value).get(visit.value);
      if (more) visit.node = { kind: "export", package: key, file, path, steps: [...steps, ...more] };
    }
  }
}
