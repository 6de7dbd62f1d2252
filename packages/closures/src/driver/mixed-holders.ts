// Functions that one object holds are taken to come from one call of their factory, as in `return { up, read }`. That
// is wrong for an object that the program has put together from the results of several calls.

import { types } from "node:util";
import { remembered } from "#base";
import type { Visit } from "./graph.ts";
import { scriptSyntax } from "./script-syntax.ts";
import { isOwnFile, knownScripts, type Script } from "./scripts.ts";
import { type Node, staticName } from "./syntax.ts";

/** The keys that an expression gives values to, where they are written out, and the values. */
function entriesOf(node: Node): [key: string | undefined, value: Node][] {
  if (node.type === "ArrayExpression")
    return node.elements.flatMap((item, index) => (item?.type === "MemberExpression" ? [[String(index), item]] : []));
  if (node.type === "AssignmentExpression" && node.left.type === "MemberExpression")
    return [[staticName(node.left.property, node.left.computed), node.right]];
  if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
    const adds = /^(set|add|push|unshift)$/.test(staticName(node.callee.property, node.callee.computed) ?? "");
    return adds ? node.arguments.map(value => [undefined, value]) : [];
  }
  if (node.type !== "ObjectExpression") return [];
  return node.properties.flatMap(item =>
    item.type === "Property" ? [[staticName(item.key, item.computed), item.value]] : [],
  );
}

/** The variable that a member is read from, as `c` in `c.up`. */
const sourceName = (node: Node): string | undefined =>
  node.type === "MemberExpression" && node.object.type === "Identifier" ? node.object.name : undefined;

/** As `a.k = v`, `{ ...a, k: v }` and `Object.assign(a, { k: v })` do. */
function addsToObject(node: Node, parent: Node | undefined): boolean {
  if (node.type !== "ObjectExpression") return node.type === "AssignmentExpression";
  const callee = parent?.type === "CallExpression" ? parent.callee : undefined;
  const isAssigned = callee?.type === "MemberExpression" && staticName(callee.property, callee.computed) === "assign";
  return isAssigned || node.properties.some(item => item.type === "SpreadElement");
}

// A command that is installed, such as a test runner, counts as the program elsewhere.
const isUsers = ({ file, url }: Script): boolean =>
  file ? !file.includes("node_modules") && !isOwnFile(file) : /^(REPL|\[(eval|stdin)\]$)/.test(url);

const gatherings = new WeakMap<Script, Node[][]>();

/** Each expression that puts existing values in an object, followed by its ancestors. */
function gatheringsIn(script: Script): Node[][] {
  return remembered(gatherings, script, () => {
    const tree = scriptSyntax(script)?.tree;
    const gathers = (node: Node): boolean =>
      entriesOf(node).some(([, { type }]) => type === "Identifier" || type === "MemberExpression");
    return tree ? [...tree.parents.keys()].filter(gathers).map(node => [node, ...tree.ancestors(node)]) : [];
  });
}

const isCallOf = (node: Node, factory: Node | undefined): boolean =>
  node.type === "CallExpression" &&
  (factory?.type !== "FunctionDeclaration" || staticName(node.callee, false) === factory.id?.name);

/** Whether code outside `factory`, the scope that made these functions, may have put them in the object that holds them. */
export function mayBeMixed(functions: Visit[], factory: Node | undefined): boolean {
  const holder = functions[0].holder as object;
  const held = new Set(functions.map(({ value }) => value));
  const fields = Object.entries(Object.getOwnPropertyDescriptors(holder));
  const keys = fields.filter(([, { value }]) => held.has(value)).map(([key]) => key);
  const names = new Set([...keys, ...functions.map(({ value }) => (value as () => void).name)]);
  const isTakenOut = (value: Node): boolean =>
    value.type === "MemberExpression" && names.has(staticName(value.property, value.computed) ?? "");
  const isCollection = types.isMap(holder) || types.isSet(holder);
  /** As `c.up` or `counter()[name]`, under a key that could be any. */
  const mayBeOneOfThem = (value: Node): boolean => {
    if (value.type !== "MemberExpression") return false;
    const name = staticName(value.property, value.computed);
    return name === undefined ? isCallOf(value.object, factory) : names.has(name);
  };
  const mixes = (node: Node, parent: Node | undefined): boolean => {
    const entries = entriesOf(node);
    if (entries.some(([key, value]) => (isCollection || key === undefined) && mayBeOneOfThem(value))) return true;
    if (isCollection) return false;
    const values = entries.flatMap(([key, value]) => (keys.includes(key!) ? [value] : []));
    if (values.length < keys.length) return addsToObject(node, parent) && values.some(isTakenOut);
    const sources = new Set(values.map(sourceName));
    const isFromOne = sources.size === 1 && !sources.has(undefined);
    return !isFromOne && values.every(value => value.type === "Identifier" || isTakenOut(value));
  };
  if (keys.length < 2 && !isCollection) return false;
  return knownScripts()
    .filter(isUsers)
    .some(script =>
      gatheringsIn(script).some(([node, ...ancestors]) => mixes(node, ancestors[0]) && !ancestors.includes(factory!)),
    );
}
