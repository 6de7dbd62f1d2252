// A task's environment and globals are not the driver's. What a function reads by name is shipped or refused here, and
// one that computes the name gets an object that refuses it in the task.
import { HibanaError } from "#base";
import { BASIC_VARIABLE } from "#plan";
import { ORDINARY, type Property, type ShippedNode } from "../format.ts";
import { isObject, textOf } from "../reflection.ts";
import { unpassedVariable } from "../slot/surroundings.ts";
import { isStandardGlobal } from "./built-ins.ts";
import type { FreeName } from "./function-syntax.ts";
import { type Graph, pathOf, stepTo, type Visit } from "./graph.ts";

const isWithheld = (name: string, passed: Set<string>): boolean =>
  Object.hasOwn(process.env, name) && !passed.has(name) && !BASIC_VARIABLE.test(name);

const withheldVariables = (passed: Set<string>): string[] =>
  Object.keys(process.env).filter(name => isWithheld(name, passed));

const programsGlobals = (): string[] => Object.keys(globalThis).filter(name => !isStandardGlobal(name));

/** The globals that can lead to the environment. Reading the others would load them. */
export const surroundingGlobal = (name: string): unknown =>
  name === "process" ? process : name === "globalThis" || name === "global" ? globalThis : undefined;

/** What is left of a path from `value` once it has reached `process.env`. */
function withinEnvironment(value: unknown, path: string[]): string[] | undefined {
  if (value === process.env) return path;
  const depth = path.indexOf("env");
  return depth >= 0 && leadsToProcess(value, path.slice(0, depth)) ? path.slice(depth + 1) : undefined;
}

function leadsToProcess(value: unknown, path: string[]): boolean {
  if (value === process) return path.length === 0;
  if (value === globalThis) return path.join() === "process";
  const isNamespace = isObject(value) && Object.hasOwn(value, "default") && Reflect.get(value, "default") === process;
  return isNamespace && (path.length === 0 || path.join() === "default");
}

/** A copy, as in `{ ...process.env }`, is left alone: it is what a task gives to a program that it starts. */
function listsEnvironment(text: string): boolean {
  const aliases = Array.from(text.matchAll(/(\w+)\s*=\s*process\.env\b(?!\s*[.[?])/g), ([, name]) => name);
  const lister = String.raw`\b(?:keys|entries|values|stringify)\)?\(|\bfor\s*\([^()]*\sin\s`;
  return new RegExp(String.raw`(?:${lister})\s*(?:[\w$]+\.)*(?:${["env", ...aliases].join("|")})\s*[,)]`).test(text);
}

/** Refuses a closure that reads an environment variable which the driver has and its tasks would not. */
export function checkEnvironment(value: unknown, references: FreeName, passed: Set<string>, place: Visit): void {
  const takesAll = value === process.env || references.paths.some(path => withinEnvironment(value, path)?.length === 0);
  const isListed = takesAll && listsEnvironment(textOf(place.value));
  if (isListed && withheldVariables(passed).length > 0) {
    throw new HibanaError(
      `${pathOf(place)} lists process.env, and the driver has variables that tasks are not given. List it outside the ` +
        "function, and capture what you need. To list the task's own, copy it first: Object.keys({ ...process.env }).",
    );
  }
  for (const path of references.paths) {
    const name = withinEnvironment(value, path)?.[0];
    if (name !== undefined && isWithheld(name, passed)) throw unpassedVariable(pathOf(place), name);
  }
}

export function guardedEnvironment(passed: Set<string>, graph: Graph, visit: Visit): ShippedNode {
  const shipped = graph.ref(undefined, visit, "");
  return { kind: "guarded", part: "env", variables: withheldVariables(passed), globals: [], shipped };
}

/** What a function of the user's gets for `process` or `globalThis`, unless the slot's own will do. */
export function addGuarded(
  graph: Graph,
  user: Visit,
  value: unknown,
  { paths, usedWhole, compared }: FreeName,
  passed: Set<string>,
): Visit | undefined {
  if (value !== process && value !== globalThis) return undefined;
  const globals = value === globalThis ? programsGlobals() : [];
  const named = globals.filter(name => paths.some(([first]) => first === name));
  const takesEnvironment = paths.some(path => withinEnvironment(value, path)?.length === 0);
  // A slot keeps a class, so whether it has this variable must not depend on which globals are set by now.
  const isOwn = ([name]: string[]): boolean => !(name in globalThis) || globals.includes(name);
  if ((!usedWhole || compared) && !takesEnvironment && !(value === globalThis && paths.some(isOwn))) return undefined;
  const part = value === process ? "process" : "global";
  const properties: Property[] = [];
  const shipped = graph.add({ kind: "object", properties }, user, " -> globalThis");
  for (const name of named) {
    const ref = (item: unknown): number => graph.ref(item, shipped, stepTo(name));
    properties.push([ref(name), ref(Reflect.get(globalThis, name)), ORDINARY]);
  }
  const variables = withheldVariables(passed);
  return graph.add({ kind: "guarded", part, variables, globals, shipped: shipped.index }, user, "");
}
