// Reads a comparator as a list of keys. Which comparisons a sort makes differs between versions of Node, so compiled
// code can stand in for it only if the comparator is an order, for then every stable sort agrees.
import type { SortKey } from "../builtins/definition.ts";
import { type FunctionSyntax, offsetOf, type Syntax } from "../program.ts";
import type { Attempt } from "../values/attempt.ts";
import { isAccessorName, propertyOf, prototypeValue } from "../values/captured.ts";
import { present } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import type { Known, Site, Value } from "../values/value.ts";
import { inherited, usersClasses } from "./members.ts";
import { destructure, lookUp, namesIn } from "./patterns.ts";
import { type Evaluator, Scope } from "./scope.ts";

/** `test ? yes : no`, whether it is written so or with `if` and `return`. */
type Body = Syntax | { type: "Choice"; test: Syntax; yes: Body; no: Body };

function bodyOf(statements: Syntax[]): Body | undefined {
  const [first, ...rest] = statements;
  if (first?.type === "ReturnStatement") return first.argument ?? undefined;
  if (first?.type === "BlockStatement" && first.body.every(inner => !inner.type.endsWith("Declaration")))
    return bodyOf([...first.body, ...rest]);
  if (first?.type !== "IfStatement") return undefined;
  const [yes, no] = [bodyOf([first.consequent]), bodyOf(first.alternate ? [first.alternate, ...rest] : rest)];
  return yes && no && { type: "Choice", test: first.test, yes, no };
}

function asChoice(body: Body): (Body & { type: "Choice" }) | undefined {
  if (body.type === "ConditionalExpression")
    return { type: "Choice", test: body.test, yes: body.consequent, no: body.alternate };
  return body.type === "Choice" ? body : undefined;
}

function signOf(body: Body): number | undefined {
  if (body.type === "Literal" && typeof body.value === "number") return Math.sign(body.value);
  return body.type === "UnaryExpression" && body.operator === "-" && body.argument.type === "Literal"
    ? -signOf(body.argument)!
    : undefined;
}

/** One expression that is applied to each of the two items. `sign` is -1 if the second item's stands first. */
interface Sides {
  node: Syntax;
  text: string;
  sign: number;
}

/** The method of this name, if all of the user's classes that have one have the same. */
function onlyMethod(attempt: Attempt, name: string): Known | undefined {
  const methodOf = (prototype: object): unknown => propertyOf(prototype, name)?.value;
  const owners = usersClasses(attempt).filter(prototype => typeof methodOf(prototype) === "function");
  if (new Set(owners.map(methodOf)).size !== 1 || isAccessorName(attempt, name)) return undefined;
  return inherited(attempt, prototypeValue(attempt, owners[0]), name) as Known;
}

/** The value, which a guard shows to have that method. */
function withMethod(attempt: Attempt, given: Value, name: string, method: Known): Value {
  const { code } = attempt;
  const value = present(attempt, given);
  if (value.kind === "fields") {
    const prototype = value.names.includes(name) ? undefined : value.prototype;
    const its = prototype && inherited(attempt, prototype, name);
    if (its?.kind !== "known" || its.example !== method.example) attempt.giveUp();
  } else {
    attempt.guard(code.binary(code.load("any", real(attempt, value), name), "===", method.operand));
  }
  return value;
}

class Comparator {
  readonly #evaluator: Evaluator;
  readonly #node: FunctionSyntax;
  readonly #outer: Scope;
  readonly #names: string[][];

  constructor(evaluator: Evaluator, node: FunctionSyntax, outer: Scope) {
    this.#evaluator = evaluator;
    this.#node = node;
    this.#outer = outer;
    this.#names = node.params.map(namesIn);
  }

  /** The syntax with one item's names replaced by their places. Nothing if it names the other item. */
  #textOf(node: Syntax, side: number): string | undefined {
    let isPure = true;
    const isMethod = this.#names[0][0] === "this";
    const text = JSON.stringify(node, function (this: Syntax, key, part) {
      if (["start", "end", "range", "shorthand"].includes(key) || typeof part === "bigint") return undefined;
      const isName = (key === "property" || key === "key") && !(this as { computed?: boolean }).computed;
      if (part?.type === "Identifier" && isName) return part.name;
      if (part?.type === "ThisExpression" && isMethod) return { type: "Identifier", name: "this" };
      isPure &&= !/Function|This|Super|Assignment|Update/.test(part?.type ?? "");
      return part;
    });
    const placed = JSON.stringify(JSON.parse(text), (_, part) => {
      if (part?.type !== "Identifier") return part;
      isPure &&= !this.#names[1 - side].includes(part.name);
      return this.#names[side].includes(part.name) ? this.#names[side].indexOf(part.name) : part;
    });
    return isPure ? placed : undefined;
  }

  #sides(left: Syntax, right: Syntax): Sides | undefined {
    for (const first of [0, 1]) {
      const text = this.#textOf(left, first);
      if (text !== undefined && text === this.#textOf(right, 1 - first))
        return { node: left, text, sign: first === 0 ? 1 : -1 };
    }
    return undefined;
  }

  #valueOf(node: Syntax, item: Value): Value {
    const scope = new Scope(this.#outer);
    for (const name of this.#names.flat()) scope.variables.set(name, { isConst: false });
    for (const pattern of this.#node.params) destructure(this.#evaluator, pattern, item, scope, true);
    return this.#evaluator.expression(node, scope);
  }

  #key(by: SortKey["by"], { node, sign }: Sides, direction = 1): SortKey {
    return { by, isDescending: sign * direction < 0, of: item => this.#valueOf(node, item) };
  }

  /** For `a < b` or `a > b`, the sides such that the test is true when the first item's is less, if `sign` is 1. */
  #less(test: Syntax): Sides | undefined {
    const sides =
      test.type === "BinaryExpression" && "<>".includes(test.operator) && this.#sides(test.left, test.right);
    return sides
      ? { ...sides, sign: (test as Syntax<"BinaryExpression">).operator === "<" ? sides.sign : -sides.sign }
      : undefined;
  }

  #ofChoice({ test, yes, no }: Body & { type: "Choice" }): SortKey[] | undefined {
    if (test.type === "BinaryExpression" && /^[=!]==$/.test(test.operator)) {
      const [unequal, equal] = test.operator === "!==" ? [yes, no] : [no, yes];
      const isDifference = unequal.type === "BinaryExpression" && unequal.operator === "-";
      const [tested, subtracted] = [
        this.#sides(test.left, test.right),
        isDifference && this.#sides(unequal.left, unequal.right),
      ];
      const rest = tested && subtracted && tested.text === subtracted.text && this.#keys(equal);
      // Strings that differ can be the same number, so here the keys must be numbers already.
      return rest ? [this.#key("number", subtracted), ...rest] : undefined;
    }
    const [less, sign] = [this.#less(test), signOf(yes)];
    if (!less || !sign) return undefined;
    const key = this.#key("order", less, -sign);
    if (signOf(no) === -sign) return [{ ...key, refusesTies: true }];
    const other = asChoice(no);
    const more = other && this.#less(other.test);
    const rest =
      more &&
      more.text === less.text &&
      more.sign === -less.sign &&
      signOf(other.yes) === -sign &&
      this.#keys(other.no);
    return rest ? [key, ...rest] : undefined;
  }

  #ofCall({ callee, arguments: args }: Syntax<"CallExpression">): SortKey[] | undefined {
    if (callee.type === "MemberExpression") {
      const { object, property, computed } = callee;
      if (computed || property.type !== "Identifier" || args.length !== 1) return undefined;
      const sides = this.#sides(object, args[0]);
      if (!sides) return undefined;
      return property.name === "localeCompare" ? [this.#key("collation", sides)] : this.#ofMethod(property, sides);
    }
    const sides = args.length === 2 && this.#sides(args[0], args[1]);
    if (!sides || callee.type !== "Identifier" || this.#names.flat().includes(callee.name)) return undefined;
    const fn = lookUp(this.#evaluator, callee.name, this.#outer);
    return sortKeysOf(this.#evaluator, fn, this.#outer.siteOf(callee))?.map(key => this.#applied(key, sides));
  }

  /** `a.compareTo(b)`. */
  #ofMethod(property: Syntax<"Identifier">, sides: Sides): SortKey[] | undefined {
    const { attempt } = this.#evaluator;
    const method = onlyMethod(attempt, property.name);
    const keys = method && sortKeysOf(this.#evaluator, method, this.#outer.siteOf(property), true);
    // With no key, nothing would check that the items have the method.
    if (!method || !keys?.length) return undefined;
    const checked = (key: SortKey): SortKey => ({
      ...key,
      of: item => key.of(withMethod(attempt, item, property.name, method)),
    });
    return keys.map(key => this.#applied(checked(key), sides));
  }

  /** A key of another comparator, which this one calls with those sides. */
  #applied(key: SortKey, { node, sign }: Sides): SortKey {
    return { ...key, isDescending: key.isDescending !== sign < 0, of: item => key.of(this.#valueOf(node, item)) };
  }

  #keys(body: Body): SortKey[] | undefined {
    const choice = asChoice(body);
    if (choice) return this.#ofChoice(choice);
    if (body.type === "CallExpression") return this.#ofCall(body);
    if (body.type === "LogicalExpression" && body.operator === "||") {
      const [first, then] = [this.#keys(body.left), this.#keys(body.right)];
      return first && then && !first.some(key => key.refusesTies) ? [...first, ...then] : undefined;
    }
    const sides = body.type === "BinaryExpression" && body.operator === "-" && this.#sides(body.left, body.right);
    return sides ? [this.#key("difference", sides)] : signOf(body) === 0 ? [] : undefined;
  }

  keys(): SortKey[] | undefined {
    const { params, body, async, generator } = this.#node;
    if (async || generator || params.length !== 2 || this.#sides(params[0], params[1])?.sign !== 1) return undefined;
    const whole = body.type === "BlockStatement" ? bodyOf(body.body) : body;
    return whole && this.#keys(whole);
  }
}

/** The first of a method's two items is `this`. */
export function sortKeysOf(evaluator: Evaluator, fn: Value, site: Site, isMethod = false): SortKey[] | undefined {
  const attempt: Attempt = evaluator.attempt;
  const syntax = fn.kind === "known" ? attempt.program.syntaxOf(fn.example) : undefined;
  const written = fn.kind === "callable" ? (fn.written as { node: FunctionSyntax; scope: Scope }) : undefined;
  const node = written?.node ?? syntax;
  if (!node || node.type === "ClassExpression" || attempt.calls.includes(node)) return undefined;
  const outer = new Scope(written?.scope, {
    owner: written?.scope.activation.owner ?? (fn as Value & { kind: "known" }),
    site,
  });
  if (isMethod && node.type === "ArrowFunctionExpression") return undefined;
  const self = { type: "Identifier", name: "this", start: offsetOf(node), end: offsetOf(node) } as const;
  attempt.calls.push(node);
  try {
    return new Comparator(evaluator, isMethod ? { ...node, params: [self, ...node.params] } : node, outer).keys();
  } finally {
    attempt.calls.pop();
  }
}
