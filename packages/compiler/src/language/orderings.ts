// Reads a comparator as a list of keys. Which comparisons a sort makes differs between versions of Node, so compiled
// code can stand in for it only if the comparator is an order, for then every stable sort agrees.
import type { SortKey } from "../builtins/definition.ts";
import type { FunctionSyntax, Syntax } from "../program.ts";
import type { Attempt } from "../values/attempt.ts";
import type { Site, Value } from "../values/value.ts";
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
    const text = JSON.stringify(node, function (this: Syntax, key, part) {
      if (["start", "end", "range", "shorthand"].includes(key) || typeof part === "bigint") return undefined;
      const isName = (key === "property" || key === "key") && !(this as { computed?: boolean }).computed;
      if (part?.type === "Identifier" && isName) return part.name;
      isPure &&= !/Function|This|Assignment|Update/.test(part?.type ?? "");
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
      const isCollation =
        !callee.computed && (callee.property as Syntax<"Identifier">).name === "localeCompare" && args.length === 1;
      const sides = isCollation && this.#sides(callee.object, args[0]);
      return sides ? [this.#key("collation", sides)] : undefined;
    }
    const sides = args.length === 2 && this.#sides(args[0], args[1]);
    if (!sides || callee.type !== "Identifier" || this.#names.flat().includes(callee.name)) return undefined;
    return sortKeysOf(
      this.#evaluator,
      lookUp(this.#evaluator, callee.name, this.#outer),
      this.#outer.siteOf(callee),
    )?.map(key => ({
      ...key,
      isDescending: key.isDescending !== sides.sign < 0,
      of: item => key.of(this.#valueOf(sides.node, item)),
    }));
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

export function sortKeysOf(evaluator: Evaluator, fn: Value, site: Site): SortKey[] | undefined {
  const attempt: Attempt = evaluator.attempt;
  const syntax = fn.kind === "known" ? attempt.program.syntaxOf(fn.example) : undefined;
  const written = fn.kind === "callable" ? (fn.written as { node: FunctionSyntax; scope: Scope }) : undefined;
  const node = written?.node ?? syntax;
  if (!node || node.type === "ClassExpression" || attempt.calls.includes(node)) return undefined;
  const outer = new Scope(written?.scope, {
    owner: written?.scope.activation.owner ?? (fn as Value & { kind: "known" }),
    site,
  });
  attempt.calls.push(node);
  try {
    return new Comparator(evaluator, node, outer).keys();
  } finally {
    attempt.calls.pop();
  }
}
