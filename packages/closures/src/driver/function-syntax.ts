// All that a function's own text tells: which names it takes from outside, how it uses each, and what its copy must
// leave out. The text is parsed alone, as an expression or as a method, so the rest of its script is not needed.

import type * as Acorn from "acorn";
import { remembered } from "#base";
import { contains, isFunctionNode, type Node, staticName, type Tree, tryParse } from "./syntax.ts";

/** Offsets into the function's text. */
export interface Span {
  start: number;
  end: number;
}

export interface Use extends Span {
  /** As in `{ name }`. */
  shorthand: boolean;
}

/** A name that a function uses and does not declare. An arrow's `this`, `import` and `import.meta` count as names. */
export interface FreeName {
  uses: Use[];
  assigned: boolean;
  /** The chains of members that are read from it, such as `["env", "HOME"]`. */
  paths: string[][];
  /** Whether it is ever used other than by reading a named member. */
  usedWhole: boolean;
  /** Whether it is compared with something, so that its identity matters. */
  compared: boolean;
  /** The members that are called as methods, and so get it as their `this`. */
  methods: Set<string>;
  /** The literal first arguments with which it is called. */
  specifiers: string[];
}

export interface ClassSyntax {
  parent: Span | undefined;
  /** Static fields and blocks have already run on the driver, so only their results travel. */
  staticCode: Span[];
  privateStatics: string[];
  /** The text of each method and accessor, as `toString` gives it. */
  methodTexts: Set<string>;
  /** The keys that depend on variables. A method's is found by its text, and a field's by the variable's name. */
  computedKeys: (Span & { methodText?: string; variable?: string })[];
}

export interface FunctionSyntax {
  form: "arrow" | "function" | "method" | "class";
  /** Whether the text is valid as strict code. */
  canBeStrict: boolean;
  free: Map<string, FreeName>;
  /** The name after `function`, and the uses of it inside. */
  self: { name: string; span: Span; references: FreeName } | undefined;
  /** How it uses the object that it is called on. */
  ownThis: FreeName;
  /** The offset in the text that V8 gives as the function's location. */
  anchor: number;
  /** A method's key, if it is computed or private. */
  unusableKey: Span | undefined;
  /** What it uses that only its class or object can give: `super`, or a `#private` name. */
  needsHome: string | undefined;
  usesEval: boolean;
  class: ClassSyntax | undefined;
}

const newFreeName = (): FreeName => ({
  uses: [],
  assigned: false,
  paths: [],
  usedWhole: false,
  compared: false,
  methods: new Set(),
  specifiers: [],
});

function literalText(node: Node | undefined): string | undefined {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0].value.cooked ?? undefined;
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

class Analysis {
  readonly #tree: Tree;
  readonly #text: string;
  /** The length of what was put before the text to make it parse. */
  readonly #shift: number;
  readonly #free = new Map<string, FreeName>();
  /** Parts of the text that the copy does not run. */
  readonly #dropped: Span[] = [];

  constructor(tree: Tree, text: string, shift: number) {
    this.#tree = tree;
    this.#text = text;
    this.#shift = shift;
  }

  #span({ start, end }: Span): Span {
    return { start: start - this.#shift, end: end - this.#shift };
  }

  #isLive(node: Node): boolean {
    return !this.#dropped.some(span => contains(span, node.start - this.#shift));
  }

  #isAssigned(node: Node): boolean {
    const parent = this.#tree.parents.get(node)!;
    switch (parent.type) {
      case "AssignmentExpression":
      case "AssignmentPattern":
      case "ForInStatement":
      case "ForOfStatement":
        return parent.left === node;
      case "UnaryExpression":
        return parent.operator === "delete";
      case "Property":
        return parent.value === node && this.#tree.parents.get(parent)!.type === "ObjectPattern";
      default:
        return parent.type === "UpdateExpression" || parent.type === "ArrayPattern" || parent.type === "RestElement";
    }
  }

  /** Follows `a.b.c`, and `const { c } = a.b`, outwards from `a`. */
  #noteMembers(name: FreeName, start: Node): void {
    const path: string[] = [];
    let node = start;
    let parent = this.#tree.parents.get(node)!;
    while (parent.type === "MemberExpression" && parent.object === node && !this.#isAssigned(parent)) {
      const member = staticName(parent.property, parent.computed);
      if (member === undefined) break;
      path.push(member);
      node = parent;
      parent = this.#tree.parents.get(node)!;
    }
    const call = parent.type === "ChainExpression" ? this.#tree.parents.get(parent)! : parent;
    const callee = call.type === "CallExpression" ? call.callee : call.type === "TaggedTemplateExpression" && call.tag;
    if (callee && callee.start === node.start && path.length === 1) name.methods.add(path[0]);
    if (call.type === "CallExpression" && callee === start) {
      const specifier = literalText(call.arguments[0]);
      if (specifier !== undefined) name.specifiers.push(specifier);
    }
    const pattern = parent.type === "VariableDeclarator" && parent.id.type === "ObjectPattern" ? parent.id : undefined;
    const keys = pattern?.properties.map(item =>
      item.type === "Property" ? staticName(item.key, item.computed) : undefined,
    );
    if (keys?.every(key => key !== undefined)) name.paths.push(...keys.map(key => [...path, key]));
    else if (path.length > 0) name.paths.push(path);
    else name.usedWhole = true;
    name.compared ||= node === start && parent.type === "BinaryExpression" && /^[=!]=/.test(parent.operator);
  }

  #noteUse(name: FreeName, node: Node): void {
    const { parents } = this.#tree;
    const parent = parents.get(node)!;
    const property = parent.type === "AssignmentPattern" && parent.left === node ? parents.get(parent)! : parent;
    const span = this.#span(node);
    // `{ a = 1 } = b` gives two references to one identifier.
    if (name.uses.at(-1)?.start === span.start) return;
    name.uses.push({ ...span, shorthand: property.type === "Property" && property.shorthand });
    name.assigned ||= this.#isAssigned(node);
    this.#noteMembers(name, node);
  }

  #freeName(name: string): FreeName {
    return remembered(this.#free, name, newFreeName);
  }

  #classSyntax(node: Acorn.ClassExpression): ClassSyntax {
    const parent = node.superClass ? this.#span(node.superClass) : undefined;
    const syntax: ClassSyntax = {
      parent,
      staticCode: [],
      privateStatics: [],
      methodTexts: new Set(),
      computedKeys: [],
    };
    for (const member of node.body.body) {
      const { start, end } = this.#span(member);
      const text = this.#text
        .slice(start, end)
        .replace(member.type !== "StaticBlock" && member.static ? /^static\s*/ : "", "");
      if (member.type === "MethodDefinition") syntax.methodTexts.add(text);
      if (member.type === "PropertyDefinition" && member.static && member.key.type === "PrivateIdentifier") {
        syntax.privateStatics.push(`#${member.key.name}`);
        if (member.value) syntax.staticCode.push({ start: this.#span(member.key).end, end });
      } else if (member.type === "StaticBlock" || (member.type === "PropertyDefinition" && member.static)) {
        syntax.staticCode.push({ start, end });
      } else if (member.computed && member.key.type !== "Literal") {
        const key = this.#span(member.key);
        if (/^Symbol\.\w+$/.test(this.#text.slice(key.start, key.end))) continue;
        const variable = member.key.type === "Identifier" ? member.key.name : undefined;
        syntax.computedKeys.push(
          member.type === "MethodDefinition" ? { ...key, methodText: text } : { ...key, variable },
        );
      }
    }
    this.#dropped.push(...(parent ? [parent] : []), ...syntax.staticCode, ...syntax.computedKeys);
    return syntax;
  }

  #anchor(root: Node): number {
    const made =
      root.type === "ClassExpression" &&
      root.body.body.find(member => (member as Acorn.MethodDefinition).kind === "constructor");
    if (made) return (made as Acorn.MethodDefinition).value.start - this.#shift;
    if (root.type !== "FunctionExpression") return 0;
    return this.#text.indexOf("(", (root.id?.end ?? root.start) - this.#shift);
  }

  #declaresPrivate(use: Acorn.PrivateIdentifier): boolean {
    const declares = (member: Node): boolean =>
      "key" in member && member.key.type === "PrivateIdentifier" && member.key.name === use.name;
    return [...this.#tree.ancestors(use)].some(above => above.type === "ClassBody" && above.body.some(declares));
  }

  #self(root: Node): FunctionSyntax["self"] {
    if (root.type !== "FunctionExpression" || !root.id) return undefined;
    const references = newFreeName();
    const [variable] = this.#tree.scopes.getDeclaredVariables(root as never);
    for (const { identifier } of variable.references) this.#noteUse(references, identifier as Node);
    return { name: root.id.name, span: this.#span(root.id), references };
  }

  of(root: Node, method: Acorn.Property | Acorn.MethodDefinition | undefined): FunctionSyntax {
    const tree = this.#tree;
    const unusableKey =
      method && (method.computed || method.key.type === "PrivateIdentifier") ? this.#span(method.key) : undefined;
    if (unusableKey) this.#dropped.push(unusableKey);
    const classSyntax = root.type === "ClassExpression" ? this.#classSyntax(root) : undefined;
    let needsHome: string | undefined;
    const ownThis = newFreeName();
    for (const node of tree.parents.keys()) {
      if (!contains(root, node.start) || !this.#isLive(node)) continue;
      if (node.type === "ThisExpression") {
        const owner = tree.thisOwner(node);
        if (!owner) this.#noteUse(this.#freeName("this"), node);
        else if (owner === root) this.#noteUse(ownThis, node);
      } else if (node.type === "Super" && (tree.thisOwner(node) ?? root) === root) {
        needsHome = "super";
      } else if (node.type === "PrivateIdentifier" && !this.#declaresPrivate(node)) {
        needsHome = `#${node.name}`;
      } else if (node.type === "MetaProperty" && node.meta.name === "import") {
        this.#noteUse(this.#freeName("import.meta"), node);
      } else if (node.type === "ImportExpression") {
        const name = this.#freeName("import");
        name.uses.push({ ...this.#span({ start: node.start, end: node.start + "import".length }), shorthand: false });
        const specifier = literalText(node.source);
        if (specifier !== undefined) name.specifiers.push(specifier);
      }
    }
    for (const { identifier } of tree.freeReferences) {
      if (this.#isLive(identifier as Node)) this.#noteUse(this.#freeName(identifier.name), identifier as Node);
    }
    const isCalled = ({ end }: Span): boolean => /^\s*\(/.test(this.#text.slice(end));
    const usesEval = this.#free.get("eval")?.uses.some(isCalled) ?? false;
    for (const constant of ["undefined", "NaN", "Infinity"]) this.#free.delete(constant);
    return {
      form: method ? "method" : classSyntax ? "class" : root.type === "FunctionExpression" ? "function" : "arrow",
      canBeStrict: tree.program.sourceType === "module",
      free: this.#free,
      self: this.#self(root),
      ownThis,
      anchor: this.#anchor(root),
      unusableKey,
      needsHome,
      usesEval,
      class: classSyntax,
    };
  }
}

const WRAPPERS = [
  ["(", ")"],
  ["({", "})"],
  ["(class{", "})"],
];

function analyse(text: string): FunctionSyntax | undefined {
  for (const sourceType of ["module", "script"] as const) {
    for (const [before, after] of WRAPPERS) {
      const tree = tryParse(before + text + after, sourceType);
      if (!tree) continue;
      const root = (tree.program.body[0] as Acorn.ExpressionStatement).expression;
      const analysis = new Analysis(tree, text, before.length);
      if (before === "(") {
        if (isFunctionNode(root) || root.type === "ClassExpression") return analysis.of(root, undefined);
        continue;
      }
      const members = root.type === "ObjectExpression" ? root.properties : (root as Acorn.ClassExpression).body.body;
      const method = members[0] as Acorn.Property | Acorn.MethodDefinition;
      return analysis.of(method.value, method);
    }
  }
  return undefined;
}

const MAX_REMEMBERED_TEXTS = 20_000;
const analysed = new Map<string, FunctionSyntax | undefined>();

/** What the text of a function says about it, or nothing if the text does not parse. */
export function syntaxOf(text: string): FunctionSyntax | undefined {
  if (!analysed.has(text)) {
    if (analysed.size >= MAX_REMEMBERED_TEXTS) analysed.clear();
    analysed.set(text, analyse(text));
  }
  return analysed.get(text);
}
