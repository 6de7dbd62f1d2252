import { arrayLength } from "../builtins/arrays.ts";
import { patternValue } from "../builtins/regexps.ts";
import type { BinaryOperator } from "../ir/nodes.ts";
import { type FunctionSyntax, offsetOf, type Syntax } from "../program.ts";
import { newList, newTuple } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { propertyOf } from "../values/captured.ts";
import { expect, isNullish, isTruthy, toNumber, toPrimitive } from "../values/conversions.ts";
import { joined } from "../values/joining.ts";
import { forEachItem, isShortTuple, iterated, listOf, mapped } from "../values/lists.ts";
import { binary, typeNameOf } from "../values/operators.ts";
import { choose } from "../values/storage.ts";
import { ABSENT, type Holder, literalOf, primitive, read, type Site, scalar, type Value } from "../values/value.ts";
import { assignPrivate, privateMember, superMember } from "./classes.ts";
import { callMethod, construct, inline, invoke, UNKNOWN_SPREAD } from "./functions.ts";
import { assignMember, instanceOf, member } from "./members.ts";
import { objectLiteral } from "./objects.ts";
import { destructure, keyOf, lookUp } from "./patterns.ts";
import { type Evaluator, Scope } from "./scope.ts";

type Link = Syntax<"MemberExpression" | "CallExpression">;
type Logical = Syntax<"LogicalExpression">["operator"];

/** More than this might overflow the stack, which is left to the user's function to find out. */
const MAX_ARGUMENTS = 2 ** 14;

const isName = (node: Syntax, name: string): boolean => node.type === "Identifier" && node.name === name;

const hasOneArgument = (node: Syntax): node is Syntax<"CallExpression" | "NewExpression"> & { arguments: [Syntax] } =>
  "arguments" in node && node.arguments.length === 1 && node.arguments[0].type !== "SpreadElement";

/** Works through the user's syntax as JavaScript would run it, on values that stand for those of any record. */
export class Interpreter implements Evaluator {
  readonly attempt: Attempt;

  constructor(attempt: Attempt) {
    this.attempt = attempt;
  }

  invoke(fn: Value, self: Value, args: Value[], site: Site): Value {
    return invoke(this, fn, self, args, site);
  }

  closure(node: FunctionSyntax, scope: Scope): Value {
    const outer = new Scope(scope);
    const { owner } = scope.activation;
    if (node.type === "FunctionExpression" && node.id) outer.variables.set(node.id.name, { isConst: true });
    return {
      kind: "callable",
      written: { node, scope: outer },
      call: (self, args, site) => inline(this, node, { activation: { owner, site }, outer, self, args }),
    };
  }

  expression(node: Syntax, scope: Scope): Value {
    const attempt: Attempt = this.attempt;
    const site = scope.siteOf(node);
    this.#isAt(node, scope);
    switch (node.type) {
      case "Literal":
        if ("bigint" in node) attempt.refuse("has a bigint");
        return node.value instanceof RegExp ? patternValue(node.value) : primitive(node.value as string);
      case "Identifier":
        return lookUp(this, node.name, scope);
      case "ThisExpression":
        return lookUp(this, "this", scope);
      case "TemplateLiteral":
        return this.#template(node, scope);
      case "ArrayExpression":
        return this.#array(node, scope);
      case "ObjectExpression":
        return objectLiteral(this, node, scope);
      case "ArrowFunctionExpression":
      case "FunctionExpression":
        return this.closure(node, scope);
      case "ChainExpression":
        return this.#chain(node.expression, scope);
      case "MemberExpression":
      case "CallExpression":
        return this.#chain(node, scope);
      case "NewExpression": {
        const [type, args] = [this.expression(node.callee, scope), this.#arguments(node.arguments, scope)];
        this.#isAt(node, scope);
        return construct(this, site, type, args);
      }
      case "UnaryExpression":
        return this.#unary(node, scope);
      case "BinaryExpression": {
        const [left, right] = [this.expression(node.left, scope), this.expression(node.right, scope)];
        this.#isAt(node, scope);
        if (node.operator === "instanceof") return instanceOf(attempt, left, right);
        return node.operator === "in" ? this.#has(right, left) : binary(attempt, site, left, node.operator, right);
      }
      case "LogicalExpression":
        return this.#logical(site, this.expression(node.left, scope), node.operator, () =>
          this.expression(node.right, scope),
        );
      case "ConditionalExpression": {
        const test = isTruthy(attempt, this.expression(node.test, scope));
        const [yes, no] = [node.consequent, node.alternate].map(
          arm => () => attempt.arm(`${scope.siteOf(arm)} arm`, test, () => this.expression(arm, scope)),
        );
        return choose(attempt, site, test, yes, no);
      }
      case "SequenceExpression":
        return node.expressions.map(each => this.expression(each, scope)).at(-1)!;
      case "AssignmentExpression":
      case "UpdateExpression":
        return this.#assignment(node, scope);
      case "YieldExpression":
        return this.#yield(node, scope);
      default:
        return attempt.refuseSyntax(node.type);
    }
  }

  #isAt(node: Syntax, scope: Scope): void {
    this.attempt.position = { fn: scope.activation.owner.example, offset: offsetOf(node) };
  }

  #template({ quasis, expressions }: Syntax<"TemplateLiteral">, scope: Scope): Value {
    const parts = quasis.flatMap(({ value }, index): Value[] => [
      ...(value.cooked ? [primitive(value.cooked)] : []),
      ...(index < expressions.length ? [this.expression(expressions[index], scope)] : []),
    ]);
    return joined(this.attempt, parts);
  }

  #spread(node: Syntax<"SpreadElement">, scope: Scope): Value {
    return iterated(this.attempt, scope.siteOf(node), this.expression(node.argument, scope));
  }

  #arguments(nodes: Syntax[], scope: Scope): Value[] {
    const attempt: Attempt = this.attempt;
    return nodes.flatMap(node => {
      if (node.type !== "SpreadElement") return this.expression(node, scope);
      const items = this.#spread(node, scope);
      if (isShortTuple(items)) return items.cells.map(read);
      if (node !== nodes.at(-1)) attempt.refuse(UNKNOWN_SPREAD);
      // The call may change what they came from.
      const site = `${scope.siteOf(node)} arguments`;
      const copy = mapped(attempt, site, items, item => item);
      attempt.guard(attempt.code.binary(listOf(attempt, site, copy).length(), "<=", MAX_ARGUMENTS));
      return {
        kind: "sequence",
        isSpread: true,
        freshIn: undefined,
        each: visit => forEachItem(attempt, site, copy, visit),
      };
    });
  }

  #array(node: Syntax<"ArrayExpression">, scope: Scope): Value {
    const attempt: Attempt = this.attempt;
    const site = scope.siteOf(node);
    const elements = node.elements.map(element => element ?? attempt.refuse("has an array with a hole"));
    if (!attempt.decisions.has(site, "needsMemory")) {
      const items = elements.flatMap(element => {
        if (element.type !== "SpreadElement") return this.expression(element, scope);
        const spread = this.#spread(element, scope);
        return isShortTuple(spread) ? spread.cells.map(read) : attempt.revise([site], "needsMemory");
      });
      return newTuple(attempt, site, items);
    }
    return newList(attempt, site, add => {
      for (const element of elements) {
        if (element.type === "SpreadElement")
          forEachItem(attempt, scope.siteOf(element), this.#spread(element, scope), add);
        else add(this.expression(element, scope));
      }
    });
  }

  /** `new Array(length).fill(item)`. Nothing can see its holes, so it can be a list. */
  #filledArray(node: Link, scope: Scope): Value | undefined {
    if (!hasOneArgument(node) || node.callee.type !== "MemberExpression" || node.callee.computed) return undefined;
    const { object: maker, property } = node.callee;
    if (!isName(property, "fill") || !hasOneArgument(maker) || !isName(maker.callee, "Array")) return undefined;
    const attempt: Attempt = this.attempt;
    const type = this.expression(maker.callee, scope);
    if (type.kind !== "known" || type.example !== Array) return undefined;
    const length = arrayLength(attempt, this.expression(maker.arguments[0], scope));
    const item = this.expression(node.arguments[0], scope);
    return newList(attempt, scope.siteOf(node), add => attempt.code.count(0, length, () => add(item)));
  }

  /** A run of members and calls, all of whose rest a `?.` passes over. */
  #chain(last: Link, scope: Scope): Value {
    const attempt: Attempt = this.attempt;
    const links: Link[] = [];
    let first: Syntax = last;
    for (
      ;
      first.type === "MemberExpression" || first.type === "CallExpression";
      first = "object" in first ? first.object : first.callee
    ) {
      links.unshift(first);
    }
    if (first.type === "Super" && links[0].type === "CallExpression") {
      const { construct } = scope.activation;
      if (!construct || links.length > 1) attempt.refuse("uses `super`");
      construct(this.#arguments(links[0].arguments, scope));
      return ABSENT;
    }
    const follow = (value: Value, index: number): Value => {
      const link = links[index];
      if (!link) return value;
      if (!(link as { optional?: boolean }).optional) return step(value, index);
      return choose(
        attempt,
        `${scope.siteOf(link)}?`,
        isNullish(attempt, value),
        () => ABSENT,
        () => step(value, index),
      );
    };
    const step = (value: Value, index: number): Value => {
      const [link, next] = [links[index], links[index + 1]];
      if (link.type === "CallExpression") {
        const args = this.#arguments(link.arguments, scope);
        this.#isAt(link, scope);
        return follow(this.invoke(value, ABSENT, args, scope.siteOf(link)), index + 1);
      }
      if (link.object.type === "Super" || link.property.type === "PrivateIdentifier") {
        const found = this.#classMember(link, value, scope);
        if (next?.type !== "CallExpression") return follow(found, index + 1);
        if ((next as { optional?: boolean }).optional) attempt.refuse("calls a method that is not known beforehand");
        return follow(this.invoke(found, value, this.#arguments(next.arguments, scope), scope.siteOf(next)), index + 2);
      }
      const key = keyOf(this, link.property, link.computed, scope);
      if (next?.type !== "CallExpression") return follow(member(this, scope.siteOf(link), value, key), index + 1);
      if (!literalOf(key) || (next as { optional?: boolean }).optional)
        attempt.refuse("calls a method that is not known beforehand");
      const [site, name] = [scope.siteOf(next), String(literalOf(key)!.value)];
      // The arguments come after, and might assign it.
      const own = value.kind === "fields" && value.names.includes(name) && member(this, site, value, key);
      const args = this.#arguments(next.arguments, scope);
      this.#isAt(link.property, scope);
      return follow(own ? this.invoke(own, value, args, site) : callMethod(this, site, value, name, args), index + 2);
    };
    for (const [index, link] of links.entries()) {
      const filled = this.#filledArray(link, scope);
      if (filled) return follow(filled, index + 1);
    }
    return follow(first.type === "Super" ? lookUp(this, "this", scope) : this.expression(first, scope), 0);
  }

  /** `object.#name` or `super.name`. */
  #classMember(node: Syntax<"MemberExpression">, object: Value, scope: Scope): Value {
    const { property, computed } = node;
    if (property.type === "PrivateIdentifier") return privateMember(this, object, property, scope);
    if (computed || property.type !== "Identifier") return this.attempt.refuse("uses `super` with a computed name");
    return superMember(this, scope.siteOf(node), property.name, scope);
  }

  #unary(node: Syntax<"UnaryExpression">, scope: Scope): Value {
    const attempt: Attempt = this.attempt;
    const { operator } = node;
    if (operator === "delete") attempt.refuse("deletes a property");
    const value = this.expression(node.argument, scope);
    if (operator === "void") return ABSENT;
    if (operator === "typeof") return typeNameOf(attempt, scope.siteOf(node), value);
    if (operator === "+") return scalar(toNumber(attempt, value));
    return scalar(attempt.code.unary(operator, operator === "!" ? isTruthy(attempt, value) : toNumber(attempt, value)));
  }

  #has(object: Value, key: Value): Value {
    const attempt: Attempt = this.attempt;
    const name = literalOf(key) && String(literalOf(key)!.value);
    if (object.kind === "fields" && name !== undefined) {
      return primitive(
        object.names.includes(name) || !!propertyOf(object.prototype?.example ?? Object.prototype, name),
      );
    }
    if (object.kind === "parsed" && object.has && name !== undefined && !(name in Object.prototype))
      return scalar(object.has(name));
    const operands = [toPrimitive(attempt, key), expect(attempt, object, "object")];
    return scalar(attempt.code.define("boolean", "reads", { op: "binary", operator: "in" }, ...operands));
  }

  #logical(site: Site, left: Value, operator: Logical, right: () => Value): Value {
    const attempt: Attempt = this.attempt;
    const kept = (): Value => (left.kind === "maybe" && operator !== "&&" ? left.value : left);
    if (operator === "??") return choose(attempt, site, isNullish(attempt, left), right, kept);
    const test = isTruthy(attempt, left);
    return operator === "&&" ? choose(attempt, site, test, right, kept) : choose(attempt, site, test, kept, right);
  }

  /** What is assigned to. Its object and its key are evaluated once. */
  #placeOf(target: Syntax, scope: Scope): Holder {
    const attempt: Attempt = this.attempt;
    if (target.type !== "MemberExpression")
      return {
        read: () => this.expression(target, scope),
        write: value => destructure(this, target, value, scope, false),
      };
    const [object, { property }] = [this.expression(target.object, scope), target];
    if (property.type === "PrivateIdentifier") {
      return {
        read: () => privateMember(this, object, property, scope),
        write: value => assignPrivate(attempt, object, property, scope, value),
      };
    }
    const key = keyOf(this, property, target.computed, scope);
    return {
      read: () => member(this, scope.siteOf(target), object, key),
      write: value => assignMember(attempt, object, key, value),
    };
  }

  #assignment(node: Syntax<"AssignmentExpression" | "UpdateExpression">, scope: Scope): Value {
    const attempt: Attempt = this.attempt;
    const site = scope.siteOf(node);
    const target = node.type === "UpdateExpression" ? node.argument : node.left;
    const place = this.#placeOf(target, scope);
    const current = place.read;
    const assign = (value: Value): Value => {
      this.#isAt(node, scope);
      attempt.changes++;
      place.write(value);
      return value;
    };
    if (node.type === "UpdateExpression") {
      const before = toNumber(attempt, current());
      const after = assign(scalar(attempt.code.binary(before, node.operator === "++" ? "+" : "-", 1)));
      return node.prefix ? after : scalar(before);
    }
    const right = (): Value => this.expression(node.right, scope);
    const operator = node.operator.slice(0, -1);
    if (operator === "") return assign(right());
    if (operator === "&&" || operator === "||" || operator === "??")
      return this.#logical(site, current(), operator, () => assign(right()));
    return assign(binary(attempt, site, current(), operator as BinaryOperator, right()));
  }

  #yield(node: Syntax<"YieldExpression">, scope: Scope): Value {
    const add = scope.activation.yield!;
    const value = node.argument ? this.expression(node.argument, scope) : ABSENT;
    if (!node.delegate) add(value);
    else forEachItem(this.attempt, scope.siteOf(node), iterated(this.attempt, scope.siteOf(node), value), add);
    return ABSENT;
  }
}
