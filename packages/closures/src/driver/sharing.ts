import { types } from "node:util";
import type { Ref } from "../format.ts";
import { isObject } from "../reflection.ts";
import type { Capture } from "./factory-text.ts";
import { type Graph, Refusal, type Visit } from "./graph.ts";
import type { Position, Scope } from "./inspector.ts";
import { remembered } from "./lazy.ts";
import { scriptSyntax } from "./script-syntax.ts";
import type { Script } from "./scripts.ts";
import { type Node, staticName } from "./syntax.ts";

/** One function's use of a variable outside it. */
export interface Variable extends Capture {
  user: Visit;
  script: Script;
  position: Position;
  /** The scope that declares it and those around that, innermost first. Empty for a global. */
  scopes: Scope[];
  value: unknown;
  /** The value, or the cell that holds it. */
  ref: Ref;
}

function read(scope: Scope, name: string): unknown {
  try {
    return scope.object[name];
  } catch {
    return undefined;
  }
}

function looksAlike(a: Scope, b: Scope): boolean {
  const names = Object.keys(a.object);
  if (a.description !== b.description || names.length !== Object.keys(b.object).length) return false;
  return names.every(name => name in b.object && Object.is(read(a, name), read(b, name)));
}

const isGlobal = ({ scopes }: Variable): boolean => scopes.length === 0 || scopes[0].description === "Script";

/** A module's own scope exists once. CommonJS and test runners wrap a module in a function. */
function isTopLevel({ scopes }: Variable): boolean {
  const own = scopes.filter(scope => scope.description !== "Script");
  return (
    own.length === 0 || (own.length === 1 && (own[0].description === "Module" || own[0].description === "Closure"))
  );
}

/** Splits the uses of like-named variables into those of each one. V8 shows what a scope holds, not which it is. */
function byInstance(uses: Variable[]): Variable[][] {
  const groups: Variable[][] = [];
  for (const use of uses) {
    const alike = ([other]: Variable[]): boolean =>
      isGlobal(use) || use.scopes.every((scope, depth) => looksAlike(scope, other.scopes[depth]));
    const group = groups.find(alike);
    if (group) group.push(use);
    else groups.push([use]);
  }
  return groups;
}

/** What ties a function to one instance of the variable's scope: the outermost user of it that holds the function. */
function anchorOf(use: Variable, users: Set<Visit>): unknown {
  let anchor = use.user;
  for (let above = anchor.from as Visit | undefined; above; above = above.from as Visit | undefined) {
    if (users.has(above)) anchor = above;
  }
  const holder = anchor.from as Visit | undefined;
  // Functions that one object holds, such as `{ increment, get }`, are taken to have been made together.
  return holder && typeof holder.value === "function" && !anchor.step.startsWith(".") ? anchor : holder;
}

/** Whether the scope holds one of its own closures, which no other instance of the scope would. */
function holdsOwnClosure(group: Variable[]): boolean {
  const [scope] = group[0].scopes;
  return Object.keys(scope.object).some(name => {
    const value = read(scope, name);
    return (
      isObject(value) &&
      (typeof value !== "function" || group.some(use => use.user.value === value)) &&
      !types.isProxy(value)
    );
  });
}

function refuseIfAmbiguous(group: Variable[]): void {
  if (isTopLevel(group[0])) return;
  const users = new Set(group.map(use => use.user));
  const places = new Set(group.map(({ position }) => `${position.lineNumber}:${position.columnNumber}`));
  const hasCopies = places.size < group.length;
  if (!hasCopies && (holdsOwnClosure(group) || new Set(group.map(use => anchorOf(use, users))).size === 1)) return;
  const [{ name, user }] = group;
  throw new Refusal(
    `functions that assign \`${name}\` and may or may not share it`,
    { from: user, step: ` -> ${name}` },
    "They come from scopes that hold the same values, which cannot be told apart. Keep the state in an object.",
  );
}

/** The name under which `use` was imported, if it is an import. */
function importedName({ name, script, position }: Variable): string | undefined {
  const syntax = script.isModule ? scriptSyntax(script) : undefined;
  const fn = syntax?.functionAt(position);
  const definition = fn && syntax!.variableAround(fn, name)?.defs[0];
  if (definition?.type !== "ImportBinding" || definition.node.type !== "ImportSpecifier") return undefined;
  return staticName(definition.node.imported as Node, false);
}

/** An importer has a copy of an exported variable, so it would miss what a task assigns. */
function refuseStaleImports(assigned: Variable, variables: Variable[], members: ImportedMember[]): void {
  const isStale = (other: Variable): boolean =>
    other.script !== assigned.script &&
    Object.is(other.value, assigned.value) &&
    other.scopes[0]?.description === "Module" &&
    importedName(other) === assigned.name;
  const reader =
    variables.find(isStale)?.user ??
    members.find(({ name, value }) => name === assigned.name && Object.is(value, assigned.value))?.user;
  if (!reader) return;
  throw new Refusal(
    `an imported variable that a task assigns`,
    { from: reader, step: ` -> ${assigned.name}` },
    "The importer would keep the old value. Export a function that returns it, or keep it in an exported object.",
  );
}

export interface ImportedMember {
  user: Visit;
  name: string;
  value: unknown;
}

/** Puts in a cell each variable that one function assigns and another uses, and those that already ask for one. */
export function shareVariables(graph: Graph, variables: Variable[], members: ImportedMember[]): void {
  const putInCell = (group: Variable[]): void => {
    const cell = graph.add({ kind: "cell", value: group[0].ref }, undefined, "");
    for (const use of group) Object.assign(use, { inCell: true, ref: cell.index });
  };
  const keyOf = (use: Variable): string =>
    isGlobal(use) ? use.name : `${use.script.id} ${use.scopes.length} ${use.name}`;
  const assigned = new Set(variables.filter(use => use.references.assigned).map(keyOf));
  const candidates = new Map<string, Variable[]>();
  for (const use of variables) {
    if (assigned.size > 0 && assigned.has(keyOf(use))) remembered(candidates, keyOf(use), () => []).push(use);
    else if (use.inCell) putInCell([use]);
  }
  for (const group of [...candidates.values()].flatMap(byInstance)) {
    const writer = group.find(use => use.references.assigned);
    if (writer && isTopLevel(writer)) refuseStaleImports(writer, variables, members);
    if (writer && group.length > 1) {
      refuseIfAmbiguous(group);
      putInCell(group);
    } else {
      for (const use of group) if (use.inCell) putInCell([use]);
    }
  }
}
