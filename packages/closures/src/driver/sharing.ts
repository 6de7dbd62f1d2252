// A captured variable is normally copied into each function that uses it. If one of them assigns it, those that share
// it on the driver must share it in a slot too, and so get one cell that holds it.
//
// V8 shows what a function's scopes hold, but not whether two functions have the same scope or two that look alike, as
// after two calls of `counter()`. That is worked out from where the functions were written and what holds them. Where
// it cannot be told, the functions are refused, since either guess could change a result.

import { ESBUILD_HELPER, remembered } from "#base";
import type { Ref } from "../format.ts";
import { isObject } from "../reflection.ts";
import type { Capture } from "./factory-text.ts";
import { type Graph, Refusal, type Visit } from "./graph.ts";
import type { Position, Scope } from "./inspector.ts";
import { mayBeMixed } from "./mixed-holders.ts";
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

/** A module's own scope exists once. CommonJS and vitest wrap a module in a function, and tsx may add another. */
function isTopLevel({ scopes, script }: Variable): boolean {
  const own = scopes.filter(scope => scope.description !== "Script");
  if (own.length === 0 || script.isModule) return own.every(scope => scope.description === "Module");
  if (own.some(scope => scope.description.startsWith("Closure ("))) return false;
  return own.length === 1 || (own.length === 2 && ESBUILD_HELPER in own[0].object);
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

function declarationOf({ name, script, position }: Variable) {
  const syntax = scriptSyntax(script);
  const fn = syntax?.functionAt(position);
  const variable = fn && syntax!.variableAround(fn, name);
  return variable && { tree: syntax!.tree, fn, variable };
}

/** What a function was made together with: another user of the variable that holds it, an object, or a declaration. */
function anchorOf(use: Variable, users: Set<Visit>, variables: Variable[]): unknown {
  let anchor = use.user;
  for (let above = anchor.from as Visit | undefined; above; above = above.from as Visit | undefined) {
    if (users.has(above)) anchor = above;
  }
  const holder = variables.find(({ user, value }) => user === anchor.from && value === anchor.value);
  // `const { increment, get } = counter()` declares both at once, as `{ increment, get }` holds both.
  return holder ? (declarationOf(holder)?.variable.defs[0]?.node ?? anchor) : anchor.from;
}

/** Whether the scope holds one of its own closures, which no other instance of the scope would. */
function holdsOwnClosure(group: Variable[]): boolean {
  const [scope] = group[0].scopes;
  const own = new Set(group.flatMap(({ user }) => [user.value, user.holder]).filter(isObject));
  return Object.keys(scope.object).some(name => own.has(read(scope, name) as object));
}

/** Whether each instance of the variable's scope makes at most one copy of this function. */
function isMadeOnce(use: Variable): boolean {
  const declared = declarationOf(use);
  if (!declared) return false;
  for (const above of declared.tree.ancestors(declared.fn)) {
    if (above === (declared.variable.scope.block as Node)) return true;
    if (/Function|^(For|While|DoWhile|Class)/.test(above.type)) return false;
  }
  return false;
}

const placeOf = ({ position }: Variable): string => `${position.lineNumber}:${position.columnNumber}`;

const hasCopies = (group: Variable[]): boolean => new Set(group.map(placeOf)).size < group.length;

/** Decides which functions share a variable when their scopes look alike, by how they were made and are held. */
function splitLookalikes(group: Variable[], variables: Variable[], isSetUp: boolean): Variable[][] {
  // A plugin is installed once, and hangs its functions on several objects.
  const isPlugins = isSetUp && group[0].script.packageFolder !== undefined;
  if (isTopLevel(group[0]) || (!hasCopies(group) && (isPlugins || holdsOwnClosure(group)))) return [group];
  const isOneLiteral = group.every(use => placeOf(use) === placeOf(group[0]));
  if (isOneLiteral && isMadeOnce(group[0])) return group.map(use => [use]);
  if (isOneLiteral && holdsOwnClosure(group)) return [group];
  const users = new Set(group.map(use => use.user));
  const byAnchor = new Map<unknown, Variable[]>();
  for (const use of group) remembered(byAnchor, anchorOf(use, users, variables), () => []).push(use);
  const parts = [...byAnchor.values()];
  const isInEach = (use: Variable): boolean => parts.every(part => part.some(other => placeOf(other) === placeOf(use)));
  const areApart = parts.length === 1 || parts[0].some(use => isInEach(use) && isMadeOnce(use));
  const isMixed = (part: Variable[]): boolean => {
    const functions = part.map(use => use.user).filter(({ holder }) => typeof holder === "object");
    const factory = (): Node | undefined => declarationOf(part[0])?.variable.scope.block as Node | undefined;
    return !part[0].script.packageFolder && functions.length > 1 && mayBeMixed(functions, factory());
  };
  if (areApart && !parts.some(hasCopies) && !parts.some(isMixed)) return parts;
  const [{ name, user }] = group;
  throw new Refusal(
    `functions that assign \`${name}\` and may or may not share it`,
    { from: user, step: ` -> ${name}` },
    "They come from scopes that hold the same values, which cannot be told apart. Keep the state in an object.",
  );
}

/** The name under which `use` was imported, if it is an import. */
function importedName(use: Variable): string | undefined {
  const definition = use.script.isModule ? declarationOf(use)?.variable.defs[0] : undefined;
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
export function shareVariables(graph: Graph, variables: Variable[], members: ImportedMember[], isSetUp: boolean): void {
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
    const parts = writer && group.length > 1 ? splitLookalikes(group, variables, isSetUp) : group.map(use => [use]);
    for (const part of parts) if (part.length > 1 || part[0].inCell) putInCell(part);
  }
}
