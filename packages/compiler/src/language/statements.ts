import type { Label } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import { offsetOf, type Syntax } from "../program.ts";
import { newTuple } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { isTruthy } from "../values/conversions.ts";
import { forEachItem, iterated, mayUnroll } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { strictlyEqual } from "../values/operators.ts";
import { holdsCode, newCell } from "../values/storage.ts";
import { ABSENT, primitive, type Site, scalar, type Value } from "../values/value.ts";
import { destructure, namesIn } from "./patterns.ts";
import { type Evaluator, nodesWithin, Scope } from "./scope.ts";

const MAX_UNROLLED_TURNS = 64;
const MAX_OUTER_TURNS = 3;

function declareNames(node: Syntax | null | undefined, scope: Scope): void {
  if (node?.type !== "VariableDeclaration" || node.kind === "var") return;
  for (const { id } of node.declarations)
    for (const name of namesIn(id)) scope.variables.set(name, { isConst: node.kind === "const" });
}

/** Declares what a list of statements declares, as JavaScript does before it runs the first. */
export function hoist(evaluator: Evaluator, nodes: Syntax[], scope: Scope): void {
  for (const node of nodes) {
    declareNames(node, scope);
    if (node.type !== "FunctionDeclaration") continue;
    const cell = newCell(evaluator.attempt, scope.siteOf(node), evaluator.closure(node, scope));
    scope.variables.set(node.id!.name, { cell, isConst: false });
  }
}

function block(evaluator: Evaluator, nodes: Syntax[], outer: Scope): void {
  const { attempt } = evaluator;
  const captured = attempt.program.variablesOf(outer.activation.owner.example)!;
  // Outside strict code, a function of a block also takes the place of one around it.
  for (const node of nodes) {
    if (node.type === "FunctionDeclaration" && (outer.find(node.id!.name) || captured.has(node.id!.name)))
      attempt.refuse(`declares a second \`${node.id!.name}\` in a block`);
  }
  const scope = new Scope(outer);
  hoist(evaluator, nodes, scope);
  for (const node of nodes) statement(evaluator, node, scope);
}

const has = (node: Syntax, type: "BreakStatement" | "ContinueStatement"): boolean => nodesWithin(node, type).length > 0;

/** One turn of a loop's body. */
function turn(evaluator: Evaluator, body: Syntax, outer: Scope, end: Label | undefined): void {
  const run = (next?: Label): void => {
    const scope = Object.assign(new Scope(outer), { breakTo: end, continueTo: next });
    scope.labels = outer.labels.map(label => (label.loopBody === body ? { ...label, continueTo: next } : label));
    statement(evaluator, body, scope);
  };
  if (has(body, "ContinueStatement")) evaluator.attempt.code.block(run);
  else run();
}

type Loop = Syntax<"ForStatement" | "WhileStatement" | "DoWhileStatement">;

/** A loop is unrolled for as long as its test is known at compile time, which makes `point[i]` a variable of its own. */
function loop(evaluator: Evaluator, node: Loop, outer: Scope): void {
  const attempt: Attempt = evaluator.attempt;
  const { code } = attempt;
  const site = outer.siteOf(node);
  const run = (end?: Label): void => {
    const scope = new Scope(outer);
    const { init, update } = node as Syntax<"ForStatement">;
    declareNames(init, scope);
    if (init?.type === "VariableDeclaration") statement(evaluator, init, scope);
    else if (init) evaluator.expression(init, scope);
    // Each turn has its own copy of the variables, and such a function would go on seeing the first.
    if ([...scope.variables.values()].some(({ cell }) => cell && holdsCode(cell.value)))
      attempt.refuse("makes a function in the head of a loop");
    const test = () => (node.test ? isTruthy(attempt, evaluator.expression(node.test, scope)) : literal(true));
    const body = (): void => {
      turn(evaluator, node.body, scope, end);
      if (update) evaluator.expression(update, scope);
    };
    if (node.type === "DoWhileStatement" || attempt.decisions.has(site, "staysRolled")) {
      const leaveUnless = (label: Label): void => code.if(code.unary("!", test()), () => code.break(label));
      const parts = node.type === "DoWhileStatement" ? [body, leaveUnless] : [leaveUnless, body];
      return code.loop(label => parts.forEach(part => void part(label)));
    }
    // An outer loop stays one, which keeps the code small.
    const hasInnerLoop = nodesWithin(node.body, "ForStatement", "ForOfStatement", "WhileStatement").length > 0;
    for (let turns = 0; ; turns++) {
      const goesOn = test();
      if (
        goesOn.kind !== "literal" ||
        turns > (hasInnerLoop ? MAX_OUTER_TURNS : MAX_UNROLLED_TURNS) ||
        !mayUnroll(attempt)
      )
        attempt.revise([site], "staysRolled");
      if (!goesOn.value) return;
      body();
    }
  };
  if (has(node.body, "BreakStatement")) code.block(run);
  else run();
}

function keysIn(object: unknown): string[] {
  const keys: string[] = [];
  for (const key in object as object) keys.push(key);
  return keys;
}

/** What `for…in` goes over. V8 lists the keys at the start, and compiled code deletes none. */
function enumerated(attempt: Attempt, site: Site, object: Value): Value {
  if (object.kind === "fields" && keysIn(object.prototype?.example ?? {}).length === 0)
    return newTuple(attempt, `${site} keys`, object.names.map(primitive));
  return { ...scalar(attempt.code.call("array", "reads", keysIn, real(attempt, object))), items: "string" };
}

function forEach(evaluator: Evaluator, node: Syntax<"ForOfStatement" | "ForInStatement">, outer: Scope): void {
  const attempt: Attempt = evaluator.attempt;
  const { left } = node;
  const site = outer.siteOf(node);
  if (node.type === "ForOfStatement" && node.await) attempt.refuse("awaits");
  const visit = (item: Value, _: unknown, end: Label): void => {
    const scope = new Scope(outer);
    declareNames(left, scope);
    const isDeclared = left.type === "VariableDeclaration";
    destructure(evaluator, isDeclared ? left.declarations[0].id : left, item, scope, isDeclared && left.kind !== "var");
    turn(evaluator, node.body, scope, end);
  };
  const items = (node.type === "ForOfStatement" ? iterated : enumerated)(
    attempt,
    site,
    evaluator.expression(node.right, outer),
  );
  forEachItem(attempt, site, items, visit, { breaks: has(node.body, "BreakStatement") });
}

/** Each case is reached by leaving a block, of which the first case's is the innermost. */
function switchOn(evaluator: Evaluator, node: Syntax<"SwitchStatement">, outer: Scope): void {
  const attempt: Attempt = evaluator.attempt;
  const { code } = attempt;
  const { cases } = node;
  const value = evaluator.expression(node.discriminant, outer);
  const statements = cases.flatMap(each => each.consequent);
  if (statements.some(each => /^(Function|Class)Declaration$/.test(each.type)))
    attempt.refuse("declares a function or a class in a switch");
  code.block(end => {
    const scope = Object.assign(new Scope(outer), { breakTo: end });
    const starts: Label[] = [];
    // A case may be reached without those before it, so what they declare has no value in it.
    const forgetValues = (): void => hoist(evaluator, statements, scope);
    forgetValues();
    const upTo = (last: number): void => {
      if (last < 0) {
        for (const [index, { test }] of cases.entries()) {
          if (test)
            code.if(strictlyEqual(attempt, scope.siteOf(test), value, evaluator.expression(test, scope)), () =>
              code.break(starts[index]),
            );
        }
        code.break(starts[cases.findIndex(({ test }) => !test)] ?? end);
      }
      code.block(label => {
        starts[last] = label;
        upTo(last - 1);
      });
      forgetValues();
      for (const inner of cases[last].consequent) statement(evaluator, inner, scope);
    };
    upTo(cases.length - 1);
  });
}

function labelled(evaluator: Evaluator, { label, body }: Syntax<"LabeledStatement">, outer: Scope): void {
  if (!/^(Block|For\w*|While|DoWhile|Switch)Statement$/.test(body.type))
    evaluator.attempt.refuse("labels what is neither a loop nor a block");
  evaluator.attempt.code.block(end => {
    const scope = new Scope(outer);
    scope.labels = [...outer.labels, { name: label.name, breakTo: end, loopBody: (body as Loop).body }];
    statement(evaluator, body, scope);
  });
}

export function statement(evaluator: Evaluator, node: Syntax, scope: Scope): void {
  const attempt: Attempt = evaluator.attempt;
  const { code } = attempt;
  attempt.position = { fn: scope.activation.owner.example, offset: offsetOf(node) };
  switch (node.type) {
    case "EmptyStatement":
    case "FunctionDeclaration":
      return;
    case "ExpressionStatement":
      return void evaluator.expression(node.expression, scope);
    case "BlockStatement":
      return block(evaluator, node.body, scope);
    case "VariableDeclaration":
      if (node.kind.includes("using")) attempt.refuse("has a `using` declaration");
      for (const { id, init } of node.declarations) {
        if (init || node.kind !== "var")
          destructure(evaluator, id, init ? evaluator.expression(init, scope) : ABSENT, scope, node.kind !== "var");
      }
      return;
    case "IfStatement": {
      const test = isTruthy(attempt, evaluator.expression(node.test, scope));
      const [yes, no] = [node.consequent, node.alternate].map(
        arm => () => void (arm && attempt.arm(`${scope.siteOf(arm)} arm`, test, () => block(evaluator, [arm], scope))),
      );
      return code.if(test, yes, no);
    }
    case "ReturnStatement":
      return (scope.activation.exit ?? (() => attempt.refuse("returns from a constructor")))(
        node.argument ? evaluator.expression(node.argument, scope) : ABSENT,
      );
    case "ThrowStatement":
      return attempt.giveUp();
    case "TryStatement":
      // Compiled code gives up wherever the user's would throw, so the handler is never its business.
      if (node.finalizer) attempt.refuse("has a `finally`");
      attempt.leavesOutCode = true;
      return statement(evaluator, node.block, scope);
    case "BreakStatement":
    case "ContinueStatement": {
      const { breakTo, continueTo } = scope.labels.find(({ name }) => name === node.label?.name) ?? scope;
      return code.break((node.type === "BreakStatement" ? breakTo : continueTo)!);
    }
    case "LabeledStatement":
      return labelled(evaluator, node, scope);
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return loop(evaluator, node, scope);
    case "ForOfStatement":
    case "ForInStatement":
      return forEach(evaluator, node, scope);
    case "SwitchStatement":
      return switchOn(evaluator, node, scope);
    default:
      attempt.refuseSyntax(node.type);
  }
}
