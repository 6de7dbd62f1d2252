import { types } from "node:util";
import { ORDINARY, type Property } from "../format.ts";
import { isNative, isObject, prototypeChain, textOf } from "../reflection.ts";
import { type FreeName, syntaxOf } from "./function-syntax.ts";
import { type Graph, stepTo, type Visit } from "./graph.ts";
import { isNamespace } from "./modules.ts";

/** The members of an object that a function reads, when it can do without the rest. */
export type Members = Map<string, Pick<PropertyDescriptor, "value" | "get">>;

const mayUseThis = (value: unknown): boolean =>
  typeof value === "function" && (isNative(value) || /\bthis\b/.test(textOf(value)));

function membersOfModule(namespace: object, { paths, methods }: FreeName): Members | undefined {
  const members: Members = new Map(paths.map(([name]) => [name, { value: Reflect.get(namespace, name) }]));
  // A function of a CommonJS module may reach its neighbours through `this`.
  const isCommonJs = !types.isProxy(namespace) && !Object.hasOwn(namespace, Symbol.toStringTag);
  return isCommonJs && [...methods].some(name => mayUseThis(members.get(name)?.value)) ? undefined : members;
}

/** Follows methods and getters, for as long as they too only read members of `this`. */
function membersOfReceiver(receiver: object, first: FreeName): Members | undefined {
  const members: Members = new Map();
  const uses = new Set([first]);
  for (const { usedWhole, paths, methods } of uses) {
    if (usedWhole) return undefined;
    for (const [name] of paths) {
      const owner = [...prototypeChain(receiver)].find(candidate => Object.hasOwn(candidate, name));
      const field = (owner && Object.getOwnPropertyDescriptor(owner, name)) ?? { value: undefined };
      members.set(name, field);
      const called = field.get ?? (methods.has(name) ? field.value : undefined);
      if (typeof called !== "function") continue;
      const syntax = syntaxOf(textOf(called));
      if (syntax?.needsHome || (!syntax && !called.name.startsWith("bound "))) return undefined;
      if (syntax) uses.add(syntax.ownThis);
    }
  }
  return members;
}

/**
 * A closure that only reads members of a module or of its `this` takes only those, because the rest often cannot travel.
 * Gives nothing if the variable has to go whole.
 */
export function membersNeeded(name: string, value: unknown, references: FreeName): Members | undefined {
  if (references.usedWhole || !isObject(value)) return undefined;
  if (name === "this") return types.isProxy(value) ? undefined : membersOfReceiver(value, references);
  return isNamespace(name, value) ? membersOfModule(value, references) : undefined;
}

/** Adds an object that has only these members of `whole`. */
export function addStandIn(graph: Graph, user: Visit, name: string, whole: object, members: Members): Visit {
  // The variables that compilers make for imports mean nothing to the user.
  const isGenerated = name.includes("import_");
  const properties: Property[] = [];
  const standIn = graph.add({ kind: "object", properties }, user, isGenerated ? "" : ` -> ${name}`, whole);
  for (const [key, { value, get }] of members) {
    const ref = (item: unknown): number => graph.ref(item, standIn, isGenerated ? ` -> ${key}` : stepTo(key));
    properties.push(get ? [ref(key), ref(get), ORDINARY, ref(undefined)] : [ref(key), ref(value), ORDINARY]);
  }
  return standIn;
}
