import type { Debugger } from "node:inspector";
import { NAME_KEEPER } from "#base";
import { constructorOf, isObject, prototypeChain, textOf } from "../reflection.ts";
import { syntaxOf } from "./function-syntax.ts";
import { evaluateInside } from "./inside.ts";
import { ask, fromFrame, positionOf, releaseHandles, whenPaused, withDebugger } from "./inspector.ts";
import { type ScriptSyntax, scriptSyntax } from "./script-syntax.ts";
import { scriptById } from "./scripts.ts";
import type { Node } from "./syntax.ts";

/** An arrow's `this` is not among its scopes. These are the ones that have been read from the stack. */
const receivers = new WeakMap<object, unknown>();

/** The calls that get this arrow straight from the code that made it: as a literal, or through a `const`. */
function callsGiven(syntax: ScriptSyntax, arrow: Node): Node[] {
  const { tree } = syntax;
  const parent = tree.parents.get(arrow)!;
  const declaration = tree.parents.get(parent);
  const isConstant =
    parent.type === "VariableDeclarator" && declaration?.type === "VariableDeclaration" && declaration.kind === "const";
  const mentions = isConstant
    ? tree.scopes.getDeclaredVariables(parent as never)[0].references.map(use => use.identifier as Node)
    : [arrow];
  return mentions.flatMap(mention => {
    const holder = [...tree.ancestors(mention)].find(
      above => above.type !== "Property" && above.type !== "ObjectExpression",
    );
    return holder?.type === "CallExpression" && tree.thisOwner(mention) === tree.thisOwner(arrow) ? [holder] : [];
  });
}

/** If `fn` is an arrow that uses `this` and the code that made it is still on the stack, remembers its `this`. */
export function noteCallback(fn: unknown): void {
  if (typeof fn !== "function" || receivers.has(fn)) return;
  const text = textOf(fn);
  if (!/\bthis\b/.test(text) || !syntaxOf(text)?.free.has("this")) return;
  withDebugger(session => {
    const position = positionOf(fn)!;
    const syntax = scriptSyntax(scriptById(position.scriptId));
    let arrow = syntax?.functionAt(position);
    if (!syntax || !arrow) return;
    const wrapper = syntax.tree.parents.get(arrow)!;
    if (
      wrapper.type === "CallExpression" &&
      wrapper.callee.type === "Identifier" &&
      wrapper.callee.name === NAME_KEEPER
    )
      arrow = wrapper;
    const calls = callsGiven(syntax, arrow);
    const isAtCall = ({ location }: Debugger.CallFrame): boolean => {
      const offset = location.scriptId === position.scriptId ? syntax.offsetOf(location) : -1;
      return calls.some(
        call =>
          call.type === "CallExpression" &&
          offset < call.arguments[0].start &&
          offset >= (call.callee.type === "MemberExpression" ? call.callee.object.end : call.start),
      );
    };
    whenPaused(
      session,
      () => ask("Debugger.pause"),
      frames => {
        const found = new Set(frames.filter(isAtCall).map(frame => fromFrame(frame.this)));
        const [receiver] = found;
        if (found.size === 1 && receiver !== undefined) receivers.set(fn, receiver);
      },
    );
  });
  releaseHandles();
}

/** Whether the class of `holder`, or `holder` itself if it is a class, has this text in it. */
function wasWrittenIn(holder: object, text: string): boolean {
  const makers = typeof holder === "function" ? [holder] : [...prototypeChain(holder)].map(constructorOf);
  return makers.some(maker => maker && textOf(maker).includes(text));
}

/** The `this` of an arrow that was reached as a property of `holder`, if that can be known. */
export function thisOf(arrow: object, holder: unknown): { value: unknown } | undefined {
  if (receivers.has(arrow)) return { value: receivers.get(arrow) };
  const isOwn = (object: object): boolean =>
    Object.values(Object.getOwnPropertyDescriptors(object)).some(field => field.value === arrow);
  if (isObject(holder) && wasWrittenIn(holder, textOf(arrow)) && isOwn(holder)) return { value: holder };
  const receiver = evaluateInside(arrow, "this");
  if (receiver) receivers.set(arrow, receiver.value);
  return receiver;
}
