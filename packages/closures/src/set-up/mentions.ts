/**
 * What the user's modules do with the packages that they import. This only decides whether a package is worth
 * comparing with a fresh copy, so it leans to yes: a wrong yes costs time, and changes no answer.
 */

import type { Scope } from "eslint-scope";
import { DECORATE, DECORATORS_VARIABLE, NAME_KEEPER, WRAP_MODULE } from "#base";
import { isFunctionNode, type Node, staticName, type Tree } from "../driver/syntax.ts";

export interface Mention {
  file: string;
  specifier: string;
  /** `setUp` reads like set-up. `maybe` is a call whose result is dropped, or the package being passed on. */
  kind: "setUp" | "maybe" | "decorator" | "seed";
  /** The member that is called or assigned, such as `extend`. */
  member: string;
  /** It is written in a call of `sc.resource`, so a slot runs it once. */
  isInResource: boolean;
  /** The text of each function and class that it is in. */
  within: string[];
  /** Those of them that are written as the argument of a call, and so are not called from elsewhere. */
  withinCallbacks: string[];
}

/** Stands for what cannot be read, and may be set-up. */
export const possibleMention = (file: string, specifier: string): Mention => ({
  file,
  specifier,
  kind: "maybe",
  member: "",
  isInResource: false,
  within: [],
  withinCallbacks: [],
});

const SET_UP_NAME =
  /^(set|use|extend|regist|unregist|define|install|init|enable|disable|mixin|update|connect)|^add($|Method|Format|Keyword|Rule|Colors)|locale|plugin|defaults|default[A-Z]|config|setting|options/i;

/** With two arguments or more, these change the first, as lodash's do. */
const CHANGES_ARGUMENT = /^(set|update)(With)?$|^extend(With)?$|^defaults(Deep)?$/;

/** What a package is given to keep, where a call has no result. */
const THING = /^(Object|New|Function|ArrowFunction)Expression$/;

const calleeName = (call: Node): string => {
  if (call.type !== "CallExpression") return "";
  const callee = call.callee.type === "SequenceExpression" ? call.callee.expressions.at(-1)! : call.callee;
  return (
    (callee.type === "MemberExpression" ? staticName(callee.property, callee.computed) : staticName(callee, false)) ??
    ""
  );
};

/** A specifier, or as much of its start as is not computed. */
function literalPrefix(node: Node): string | undefined {
  if (node.type === "BinaryExpression") return literalPrefix(node.left);
  if (node.type === "TemplateLiteral") return node.quasis[0].value.raw;
  return node.type === "Literal" ? String(node.value) : undefined;
}

class Reader {
  readonly mentions: Mention[] = [];
  readonly #tree: Tree;
  readonly #source: string;
  readonly #file: string;

  constructor(tree: Tree, source: string, file: string) {
    this.#file = file;
    this.#tree = tree;
    this.#source = source;
    for (const node of tree.parents.keys()) {
      if (node.type === "ImportDeclaration") this.#declared(String(node.source.value), node, node);
      else if (node.type === "ExportAllDeclaration" || (node.type === "ExportNamedDeclaration" && node.source))
        this.#add(String(node.source!.value), "maybe", node);
      else if (node.type === "ImportExpression") this.#loaded(node.source, node);
      else if (node.type === "CallExpression" && /require|import__$/i.test(calleeName(node)) && node.arguments[0])
        this.#loaded(node.arguments[0], node);
    }
  }

  #parent(node: Node): Node {
    return this.#tree.parents.get(node)!;
  }

  #add(specifier: string, kind: Mention["kind"] | undefined, node: Node, member = ""): void {
    if (!kind) return;
    const around = [...this.#tree.ancestors(node)].filter(
      above => isFunctionNode(above) || /^Class[DE]/.test(above.type),
    );
    const textOf = ({ start, end }: Node): string => this.#source.slice(start, end);
    const isCallback = (fn: Node): boolean => !["", NAME_KEEPER].includes(calleeName(this.#parent(fn)));
    const [within, withinCallbacks] = [around, around.filter(isCallback)].map(nodes => nodes.map(textOf));
    const isInResource = around.some(fn => calleeName(this.#parent(fn)) === "resource");
    this.mentions.push({ file: this.#file, specifier, kind, member, isInResource, within, withinCallbacks });
  }

  #loaded(argument: Node, call: Node): void {
    const specifier = literalPrefix(argument);
    if (!specifier) return;
    let node = call;
    while (this.#parent(node).type === "AwaitExpression" || WRAP_MODULE.test(calleeName(this.#parent(node))))
      node = this.#parent(node);
    const parent = this.#parent(node);
    if (parent.type === "VariableDeclarator") this.#declared(specifier, parent, node);
    else this.#add(specifier, parent.type === "ExpressionStatement" ? "setUp" : this.#kindOf(node, []), node);
  }

  #declared(specifier: string, declaration: Node, place: Node): void {
    const variables = this.#tree.scopes.getDeclaredVariables(declaration as never);
    // Other lines of a REPL see its variables, and eslint-scope leaves the uses of a script's own unresolved.
    const uses = variables.flatMap(({ name, references, scope, defs }) => {
      const unresolved = (scope as Scope).type === "global" ? this.#tree.freeReferences : [];
      const named =
        defs[0].node.type === "ImportSpecifier" ? defs[0].node.imported : this.#parent(defs[0].name as Node);
      const member = named.type === "Property" ? named.key : named;
      return [...references, ...unresolved.filter(use => use.identifier.name === name)]
        .filter(use => !use.init)
        .map(use => ({ node: use.identifier as Node, names: [staticName(member as Node, false) ?? ""] }));
    });
    // Compilers turn `import "x"` into a variable that nothing uses.
    if (uses.length === 0) this.#add(specifier, variables.length === 0 ? "setUp" : "maybe", place);
    if (this.#parent(this.#parent(declaration) ?? declaration)?.type === "ExportNamedDeclaration")
      this.#add(specifier, "maybe", place);
    for (const { node, names } of uses) {
      // As `const { chunk } = _`, which is another way to import.
      const parent = this.#parent(node);
      const isTakenApart = parent.type === "VariableDeclarator" && parent.id.type === "ObjectPattern";
      if (isTakenApart && parent.start > declaration.start && !names.some(name => SET_UP_NAME.test(name)))
        this.#declared(specifier, parent, node);
      else this.#add(specifier, this.#kindOf(node, names), node, names.at(-1));
    }
  }

  /** Follows `name.a.b(…).c(…)` outwards, and adds `a` and `b` to `names`. */
  #kindOf(start: Node, names: string[]): Mention["kind"] | undefined {
    let calls = 0;
    let node = start;
    for (let parent = this.#parent(node); ; node = parent, parent = this.#parent(node)) {
      if (parent.type === "MemberExpression" && parent.object === node) {
        if (calls === 0) names.push(staticName(parent.property, parent.computed) ?? "");
      } else if (parent.type === "NewExpression" && parent.callee === node) {
        return this.#isDropped(parent) ? "maybe" : undefined;
      } else if (parent.type === "CallExpression" && parent.callee === node) {
        // As in `IsEmail()(User.prototype, "email")`.
        const [target] = parent.arguments;
        const isOnPrototype = target?.type === "MemberExpression" && staticName(target.property, false) === "prototype";
        if (node.type === "CallExpression" && isOnPrototype) return "decorator";
        calls++;
      } else if (
        parent.type === "SequenceExpression" ? parent.expressions.at(-1) !== node : parent.type !== "ChainExpression"
      ) {
        break;
      }
    }
    const parent = this.#parent(node);
    if (this.#isDecorator(node)) return "decorator";
    if (parent.type === "AssignmentExpression" && parent.left === node) return "setUp";
    if (parent.type === "UpdateExpression" || (parent.type === "UnaryExpression" && parent.operator === "delete"))
      return "setUp";
    if (names.at(-1) === "seed" && calls === 1 && this.#isDropped(node)) return "seed";
    const [first, second] = calls === 1 && node.type === "CallExpression" ? node.arguments : [];
    if (second && first.type === "Identifier" && CHANGES_ARGUMENT.test(names.at(-1) ?? "")) return "maybe";
    if (first && !second && THING.test(first.type) && parent.type === "ExpressionStatement") return "setUp";
    if (names.some(name => SET_UP_NAME.test(name))) return calls > 0 && this.#isDropped(node) ? "setUp" : "maybe";
    if (calls > 0) return this.#isDropped(node) ? "maybe" : undefined;
    const isOnlyRead = /^(Binary|Unary|TaggedTemplate)Expression$|^Template|^Class/.test(parent.type);
    return isOnlyRead || /^[A-Z_\d]{2,}$/.test(names.at(-1) ?? "") ? undefined : "maybe";
  }

  #isDecorator(node: Node): boolean {
    const list = this.#parent(node);
    if (list.type !== "ArrayExpression") return false;
    const holder = this.#parent(list);
    // Standard decorators are first put in a variable, as in `_name_decorators = [Expose()]`.
    const variable = holder.type === "AssignmentExpression" ? staticName(holder.left as Node, false) : "";
    return DECORATE.test(calleeName(holder)) || DECORATORS_VARIABLE.test(variable ?? "");
  }

  #isDropped(node: Node): boolean {
    const parent = this.#parent(node);
    if (parent.type === "SequenceExpression" && parent.expressions.at(-1) !== node) return true;
    if (/^(Await|Sequence|Logical|Conditional|Chain)Expression$/.test(parent.type)) return this.#isDropped(parent);
    if (parent.type === "ArrowFunctionExpression") return calleeName(this.#parent(parent)) === "forEach";
    return parent.type === "ExpressionStatement" || (parent.type === "UnaryExpression" && parent.operator === "void");
  }
}

export const mentionsIn = (tree: Tree, source: string, file: string): Mention[] =>
  new Reader(tree, source, file).mentions;
