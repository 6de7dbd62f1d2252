// Calls. Every one is inlined, or else is a built-in.

import type { Call } from "../builtins/definition.ts";
import { CONSTRUCTORS, type Found, findFunction, findMethod, typesWithMethod } from "../builtins/index.ts";
import type { Operand } from "../ir/nodes.ts";
import { constant } from "../ir/operands.ts";
import { type FunctionSyntax, offsetOf, type Syntax } from "../program.ts";
import { newTuple, settled } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { boundValue, globalValue, isAccessorName, propertyOf, prototypeValue } from "../values/captured.ts";
import { hasType, present } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { newCell, newHolder } from "../values/storage.ts";
import {
  ABSENT,
  type Callable,
  type Fields,
  isSpread,
  type Known,
  literalOf,
  primitive,
  read,
  type Site,
  scalar,
  typeOf,
  type Value,
} from "../values/value.ts";
import { addPrivate, addPrivateField } from "./classes.ts";
import { asInstance, assignMember, classesFor, firstCase, inherited, isInstanceOf, named } from "./members.ts";
import { sortKeysOf } from "./orderings.ts";
import { destructure, keyOf, namesIn } from "./patterns.ts";
import { type Activation, type Evaluator, nodesWithin, Scope } from "./scope.ts";
import { hoist, statement } from "./statements.ts";

/** Calls within calls, beyond which the code would be too large to be fast. */
const MAX_DEPTH = 24;

export const UNKNOWN_SPREAD = "spreads an array of unknown length into a call";

/** Arrays, Sets and Maps all have these. What they give cannot be chosen at run time, and a callback's code is large. */
const ITERATING_METHODS = ["forEach", "keys", "values", "entries"];

function declare(evaluator: Evaluator, scope: Scope, name: string, value: Value, isConst = false): void {
  scope.variables.set(name, { cell: newCell(evaluator.attempt, `${scope.activation.site} ${name}`, value), isConst });
}

function takeArguments(evaluator: Evaluator, { params }: FunctionSyntax, args: Value[], scope: Scope): void {
  for (const name of params.flatMap(namesIn)) scope.variables.set(name, { isConst: false });
  for (const [index, pattern] of params.entries()) {
    if (pattern.type !== "RestElement") destructure(evaluator, pattern, args[index] ?? ABSENT, scope, true);
    else
      destructure(
        evaluator,
        pattern.argument,
        newTuple(evaluator.attempt, scope.siteOf(pattern), args.slice(index)),
        scope,
        true,
      );
  }
}

/** Runs all but a last `return`, whose value it gives. */
function runBody(evaluator: Evaluator, node: FunctionSyntax, scope: Scope): Value {
  if (node.body.type !== "BlockStatement") return evaluator.expression(node.body, scope);
  const variables = nodesWithin(node.body, "VariableDeclaration").filter(({ kind }) => kind === "var");
  const inner = new Scope(scope);
  for (const name of variables.flatMap(({ declarations }) => declarations.flatMap(({ id }) => namesIn(id)))) {
    const parameter = scope.variables.get(name)?.cell;
    declare(evaluator, inner, name, parameter ? read(parameter) : ABSENT);
  }
  const { body } = node.body;
  const last = body.at(-1);
  hoist(evaluator, body, inner);
  for (const each of last?.type === "ReturnStatement" ? body.slice(0, -1) : body) statement(evaluator, each, inner);
  return last?.type === "ReturnStatement" && last.argument ? evaluator.expression(last.argument, inner) : ABSENT;
}

function runToResult(evaluator: Evaluator, node: FunctionSyntax, scope: Scope): Value {
  const attempt: Attempt = evaluator.attempt;
  const last = node.body.type === "BlockStatement" && node.body.body.at(-1);
  if (nodesWithin(node.body, "ReturnStatement").every(each => each === last)) return runBody(evaluator, node, scope);
  const result = newHolder(attempt, `${scope.activation.site} result`);
  attempt.code.block(end => {
    scope.activation.exit = value => {
      result.write(value);
      return attempt.code.break(end);
    };
    result.write(runBody(evaluator, node, scope));
  });
  return result.read();
}

export interface Invocation {
  activation: Activation;
  /** Where the function is written, unless it is a shipped one. */
  outer?: Scope;
  self: Value;
  args: Value[];
}

export function inline(
  evaluator: Evaluator,
  node: FunctionSyntax,
  { activation, outer, self, args }: Invocation,
): Value {
  const attempt: Attempt = evaluator.attempt;
  const { calls, position } = attempt;
  attempt.position = { fn: activation.owner.example, offset: offsetOf(node) };
  if (args.some(isSpread)) attempt.refuse(UNKNOWN_SPREAD);
  if (node.async) attempt.refuse("is async", "effect");
  if (calls.includes(node) || calls.length > MAX_DEPTH) attempt.refuse("calls itself");
  const scope = new Scope(outer, activation);
  // Outside strict code, a missing `this` is the global object.
  if (node.type !== "ArrowFunctionExpression") {
    if (literalOf(self)) scope.variables.set("this", { isConst: true });
    else declare(evaluator, scope, "this", self, true);
    // A method of an object literal has a `super` of its own.
    if (outer) scope.variables.set("super", { isConst: true });
  }
  const within = <Result>(work: () => Result): Result => {
    calls.push(node);
    try {
      const result = work();
      attempt.position = position;
      return result;
    } finally {
      calls.pop();
    }
  };
  within(() => takeArguments(evaluator, node, args, scope));
  if (!node.generator) return within(() => runToResult(evaluator, node, scope));
  attempt.gains = true;
  const each = (visit: (item: Value) => void): void => {
    activation.yield = visit;
    within(() => runToResult(evaluator, node, scope));
  };
  return { kind: "sequence", freshIn: attempt.code.body, each };
}

function builtInCall(evaluator: Evaluator, site: Site, { fn, definition }: Found, self: Value, args: Value[]): Value {
  const attempt: Attempt = evaluator.attempt;
  if (!definition.takesSpread && args.some(isSpread)) attempt.refuse(UNKNOWN_SPREAD);
  const invoke: Call["invoke"] = (callback, ...given) =>
    evaluator.invoke(callback ?? attempt.giveUp(), ABSENT, given, `${site} callback`);
  return definition({
    attempt,
    site,
    fn,
    self,
    args,
    invoke,
    assign: (object, name, value) => assignMember(attempt, object, primitive(name), value),
    sortKeysOf: comparator => sortKeysOf(evaluator, comparator, `${site} comparator`),
  });
}

export function invoke(evaluator: Evaluator, fn: Value, self: Value, args: Value[], site: Site): Value {
  const attempt: Attempt = evaluator.attempt;
  if (fn.kind === "callable") return fn.call(self, args, site);
  if (fn.kind !== "known") return attempt.refuse("calls a function that is not known beforehand");
  const { example } = fn;
  const definition = findFunction(example);
  if (definition) return builtInCall(evaluator, site, { fn: example as Found["fn"], definition }, self, args);
  const syntax = attempt.program.syntaxOf(example);
  if (!syntax || syntax.type === "ClassExpression")
    return attempt.refuse(
      `calls \`${(example as Found["fn"]).name || "a function"}\`, which may have an effect`,
      "effect",
    );
  return inline(evaluator, syntax, { activation: { owner: fn, site }, self, args });
}

/** For a receiver of no known type, every built-in type and class of the user's that has such a method is tried. */
function callOnAnything(evaluator: Evaluator, site: Site, self: Value, name: string, args: Value[]): Value {
  const attempt: Attempt = evaluator.attempt;
  const operand = real(attempt, self);
  const ofClasses = classesFor(attempt, self)
    .filter(prototype => typeof propertyOf(prototype, name)?.value === "function" && !(name in Object.prototype))
    .map((prototype, index): [() => Operand, () => Value] => [
      () => isInstanceOf(attempt, operand, prototype),
      () =>
        evaluator.invoke(
          inherited(attempt, prototypeValue(attempt, prototype), name),
          asInstance(self, prototype),
          args,
          `${site} ${index}`,
        ),
    ]);
  const types = typesWithMethod(name);
  const guessed = ITERATING_METHODS.includes(name) && types.find(type => attempt.guesses(`${site} is ${type}`));
  const ofTypes = (guessed ? [guessed] : types).map((type): [() => Operand, () => Value] => [
    () => hasType(attempt, operand, type),
    () =>
      callMethod(evaluator, `${site} ${type}`, { ...self, ...scalar(attempt.code.narrow(operand, type)) }, name, args),
  ]);
  if (ofClasses.length + ofTypes.length === 0)
    attempt.refuse(`calls the method \`${name}\`, which may have an effect`, "effect");
  return firstCase(attempt, site, [...ofClasses, ...ofTypes], guessed ? `${site} is ${guessed}` : undefined);
}

/** Whether the value's method of this name is that of every object, which may take a guard. */
function inheritsFromObject(attempt: Attempt, value: Value, name: keyof typeof Object.prototype): boolean {
  const { code } = attempt;
  if (value.kind === "fields") return !value.prototype && !value.names.includes(name);
  if (isAccessorName(attempt, name)) return false;
  attempt.guard(
    value.kind === "parsed" && value.has
      ? code.unary("!", value.has(name))
      : code.binary(code.load("any", real(attempt, value), name), "===", constant(Object.prototype[name])),
  );
  return true;
}

export function callMethod(evaluator: Evaluator, site: Site, receiver: Value, name: string, args: Value[]): Value {
  const attempt: Attempt = evaluator.attempt;
  const self = present(attempt, receiver);
  const type = typeOf(self);
  const found = !(self.kind === "known" && Object.hasOwn(self.example, name)) && findMethod(type, name);
  if (found) return builtInCall(evaluator, site, found, self, args);
  if (name === "hasOwnProperty" && inheritsFromObject(attempt, self, name))
    return evaluator.invoke(globalValue(Object.hasOwn), ABSENT, [self, ...args], site);
  if (self.kind === "fields" || (self.kind === "known" && (type === "any" || type === "object"))) {
    return evaluator.invoke(named(evaluator, `${site} method`, self, name), self, args, site);
  }
  if (self.kind === "scalar" && type === "any") return callOnAnything(evaluator, site, self, name, args);
  return attempt.refuse(`calls the method \`${name}\``);
}

function initialiseFields(
  evaluator: Evaluator,
  syntax: Syntax<"ClassExpression">,
  activation: Activation,
  self: Fields,
): void {
  const attempt: Attempt = evaluator.attempt;
  const scope = new Scope(undefined, activation);
  declare(evaluator, scope, "this", self, true);
  for (const method of syntax.body.body) {
    if (method.type !== "MethodDefinition" || method.static || method.key.type !== "PrivateIdentifier") continue;
    if (method.kind === "set") attempt.refuse("makes an instance that has a private setter", "private");
    const call: Callable["call"] = (its, args, site) =>
      inline(evaluator, method.value, { activation: { owner: activation.owner, site }, self: its, args });
    const fn: Callable = { kind: "callable", written: undefined, call };
    addPrivate(attempt, self, method.key, scope, method.kind === "get" ? { getter: fn } : { method: fn });
  }
  for (const field of syntax.body.body) {
    if (field.type !== "PropertyDefinition" || field.static) continue;
    if (field.computed) attempt.refuse("has a field with a computed name");
    const value = field.value ? evaluator.expression(field.value, scope) : ABSENT;
    if (field.key.type === "PrivateIdentifier") addPrivateField(attempt, self, field.key, scope, value);
    else assignMember(attempt, self, keyOf(evaluator, field.key, false, scope), value);
  }
}

function initialise(evaluator: Evaluator, site: Site, type: Known, self: Fields, args: Value[]): void {
  const attempt: Attempt = evaluator.attempt;
  const syntax = attempt.program.syntaxOf(type.example);
  if (syntax?.type !== "ClassExpression")
    return attempt.refuse(`makes a \`${(type.example as Found["fn"]).name}\`, which may have an effect`, "effect");
  const activation: Activation = { owner: type, site };
  const construct = (given: Value[]): void => {
    const parent =
      syntax.superClass &&
      boundValue(attempt, type, "parent", Object.getPrototypeOf(type.example), Object.getPrototypeOf);
    if (parent) initialise(evaluator, `${site} super`, parent as Known, self, given);
    initialiseFields(evaluator, syntax, activation, self);
  };
  const maker = syntax.body.body.find(each => each.type === "MethodDefinition" && each.kind === "constructor") as
    | Syntax<"MethodDefinition">
    | undefined;
  if (!maker || !syntax.superClass) construct(args);
  else activation.construct = construct;
  if (!maker) return;
  if (nodesWithin(maker.value.body, "ReturnStatement").length > 0) attempt.refuse("returns from a constructor");
  inline(evaluator, maker.value, { activation, self, args });
}

/** `new type(…args)`. */
export function construct(evaluator: Evaluator, site: Site, type: Value, args: Value[]): Value {
  const attempt: Attempt = evaluator.attempt;
  if (type.kind !== "known") return attempt.refuse("makes an instance of a class that is not known beforehand");
  const definition = CONSTRUCTORS.get(type.example);
  if (definition) return builtInCall(evaluator, site, { fn: type.example as Found["fn"], definition }, ABSENT, args);
  const find = (fn: { prototype: object }): object => fn.prototype;
  const prototype = prototypeValue(attempt, find(type.example as never) ?? attempt.giveUp(), type, find);
  const self: Fields = { kind: "fields", sites: [site], names: [], cells: [], prototype, openIn: attempt.code.body };
  initialise(evaluator, `${site} new`, type, self, args);
  self.openIn = undefined;
  return settled(attempt, site, self);
}
