// Reads what JavaScript hides, such as a function's scopes, through an inspector session on this same thread, which
// answers at once. The inspector speaks of objects by handles. A value and its handle are exchanged through `box`, an
// object that this code and the inspector both hold.

import type { Debugger, Runtime, Session } from "node:inspector";
import { runInThisContext } from "node:vm";
import { FUNCTION_INTERNALS, IS_MAIN_REALM, remembered, vitestConfig } from "#base";
import { lazily } from "./lazy.ts";

export interface Position {
  scriptId: string;
  lineNumber: number;
  columnNumber: number;
}

export interface Scope {
  /** Such as "Module", "Block" or "Closure (main)". */
  description: string;
  /** A copy of the scope's variables, as they were when it was read. */
  object: Record<string, unknown>;
}

export interface Binding {
  target: unknown;
  receiver: unknown;
  arguments: unknown[];
}

interface Properties extends Runtime.GetPropertiesReturnType {
  privateProperties?: Runtime.PropertyDescriptor[];
}

const inspector = lazily<typeof import("node:inspector")>("node:inspector");

/** Handles pin what they point at, so all but the box's are in this group, which is released after each use. */
const GROUP = "hibana";

/** Passes values between this code and the inspector's handles. */
const box: { value?: unknown } = {};
const BOX_NAME = "hibana closure box";
let connection: { session: Session; boxId: string } | undefined;
let holdsHandles = false;

/** A session on the same thread answers before `post` returns. */
function post<Result>(session: Session, method: string, parameters: object = {}): Result {
  let outcome: { error: Error | null; result?: object } | undefined;
  session.post(method, parameters, (error, result) => {
    outcome = { error, result };
  });
  if (!outcome || outcome.error) throw outcome?.error ?? new Error(`the inspector did not answer ${method}`);
  return outcome.result as Result;
}

function withBoxIn<Result>(global: object, use: () => Result): Result {
  Reflect.set(global, BOX_NAME, box);
  try {
    return use();
  } finally {
    Reflect.deleteProperty(global, BOX_NAME);
  }
}

function connect(): { session: Session; boxId: string } {
  if (connection) return connection;
  const session = new (inspector().Session)();
  session.connect();
  // The inspector evaluates in the main realm, and a test runner may have loaded this module in another.
  const { result } = withBoxIn(runInThisContext("globalThis"), () =>
    post<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression: `this["${BOX_NAME}"]` }),
  );
  return (connection = { session, boxId: result.objectId! });
}

export function ask<Result>(method: string, parameters?: object): Result {
  return post(connect().session, method, parameters);
}

function callOnBox(functionDeclaration: string, parameters: Runtime.CallArgument[]): Runtime.RemoteObject {
  holdsHandles = true;
  const call = { objectId: connect().boxId, functionDeclaration, arguments: parameters, objectGroup: GROUP };
  return ask<Runtime.CallFunctionOnReturnType>("Runtime.callFunctionOn", call).result;
}

/** The value behind a handle. */
function fromRemote({ objectId, unserializableValue, value }: Runtime.RemoteObject): unknown {
  callOnBox("function (value) { this.value = value }", [objectId ? { objectId } : { unserializableValue, value }]);
  const result = box.value;
  box.value = undefined;
  return result;
}

/** As `fromRemote`, for a handle from a call frame. The box takes none from a realm other than the main one. */
export function fromFrame(remote: Runtime.RemoteObject): unknown {
  if (IS_MAIN_REALM || !remote.objectId) return fromRemote(remote);
  const functionDeclaration = `function () { globalThis["${BOX_NAME}"].value = this }`;
  withBoxIn(globalThis, () => ask("Runtime.callFunctionOn", { objectId: remote.objectId, functionDeclaration }));
  const result = box.value;
  box.value = undefined;
  return result;
}

/** Every object that has this prototype. It collects garbage first, so it is slow. */
export function instancesOf(prototype: object): unknown[] {
  const query = { prototypeObjectId: handleOf(prototype), objectGroup: GROUP };
  return fromRemote(ask<Runtime.QueryObjectsReturnType>("Runtime.queryObjects", query).objects) as unknown[];
}

function handleOf(value: object): string {
  box.value = value;
  const { objectId } = callOnBox("function () { return this.value }", []);
  box.value = undefined;
  return objectId!;
}

export function releaseHandles(): void {
  if (holdsHandles) ask("Runtime.releaseObjectGroup", { objectGroup: GROUP });
  holdsHandles = false;
}

/** What V8 knows of a function and JavaScript cannot see. It is good until `releaseHandles`. */
export class FunctionInternals {
  readonly #fn: object;
  #answer: Properties | undefined;
  #scopes: Scope[] | undefined;

  constructor(fn: object) {
    this.#fn = fn;
  }

  get #properties(): Properties {
    return (this.#answer ??= ask<Properties>("Runtime.getProperties", {
      objectId: handleOf(this.#fn),
      ownProperties: true,
    }));
  }

  #internal(name: string): Runtime.RemoteObject | undefined {
    return this.#properties.internalProperties?.find(property => property.name === name)?.value;
  }

  /** Of the parameter list, or of a class's constructor. A native or bound function has none. */
  get position(): Position | undefined {
    return this.#internal(FUNCTION_INTERNALS.location)?.value;
  }

  /** Innermost first, without the global object. */
  get scopes(): Scope[] {
    if (this.#scopes) return this.#scopes;
    const list = this.#internal(FUNCTION_INTERNALS.scopes);
    const scopes = list ? Array.from(fromRemote(list) as ArrayLike<Scope>) : [];
    return (this.#scopes = scopes.filter(scope => scope.description !== "Global"));
  }

  get binding(): Binding | undefined {
    if (!this.#internal(FUNCTION_INTERNALS.target)) return undefined;
    const read = (name: string): unknown => fromRemote(this.#internal(name)!);
    const parameters = read(FUNCTION_INTERNALS.arguments) as unknown[];
    return {
      target: read(FUNCTION_INTERNALS.target),
      receiver: read(FUNCTION_INTERNALS.receiver),
      arguments: parameters,
    };
  }

  /** Of any object, not only of a function. */
  get privateNames(): string[] {
    return this.#properties.privateProperties?.filter(({ value }) => value).map(({ name }) => name) ?? [];
  }

  privateField(name: string): unknown {
    const value = this.#properties.privateProperties?.find(property => property.name === name)?.value;
    return value && fromRemote(value);
  }
}

/** The inspector's console may use a `#name` outside its class. Returns whether it worked. */
export function setPrivateField(object: object, name: string, value: unknown): boolean {
  const global = "hibana private field";
  Reflect.set(globalThis, global, { object, value });
  const expression = `void (this["${global}"].object.${name} = this["${global}"].value)`;
  // It runs at once, but in this mode the answer comes later.
  connect().session.post("Runtime.evaluate", { expression, silent: true, replMode: true });
  Reflect.deleteProperty(globalThis, global);
  return Object.is(new FunctionInternals(object).privateField(name), value);
}

const positions = new WeakMap<object, Position | null>();

export function positionOf(fn: object): Position | undefined {
  return remembered(positions, fn, () => new FunctionInternals(fn).position ?? null) ?? undefined;
}

export type ParsedScript = Debugger.ScriptParsedEventDataType;

/** Every script that the debugger has reported, by id. */
export const parsedScripts: Map<string, ParsedScript> = new Map();

let debuggerUsers = 0;

/** Disabling the debugger erases V8's block coverage. */
function measuringCoverage(): boolean {
  return Boolean(process.env.NODE_V8_COVERAGE || vitestConfig()?.coverage?.enabled);
}

/** An enabled debugger makes every `await` several times slower, so it is enabled only for the length of `use`. */
export function withDebugger<Result>(use: (session: Session) => Result): Result {
  const { session } = connect();
  if (debuggerUsers++ === 0) {
    if (session.listenerCount("Debugger.scriptParsed") === 0) {
      session.on("Debugger.scriptParsed", ({ params }) => {
        if (params.url || params.length! > 100) parsedScripts.set(params.scriptId, params);
      });
    }
    ask("Debugger.enable");
  }
  try {
    return use(session);
  } finally {
    if (--debuggerUsers === 0 && !measuringCoverage()) ask("Debugger.disable");
  }
}

/** Runs `trigger`, and calls `inspect` with the stack where it first pauses. The debugger must be enabled. */
export function whenPaused(
  session: Session,
  trigger: () => void,
  inspect: (frames: Debugger.CallFrame[]) => void,
): void {
  let failure: { error: unknown } | undefined;
  const listener = ({ params }: { params: Debugger.PausedEventDataType }): void => {
    try {
      inspect(params.callFrames);
    } catch (error) {
      failure = { error };
    }
  };
  session.once("Debugger.paused", listener);
  try {
    trigger();
  } finally {
    session.off("Debugger.paused", listener);
  }
  if (failure) throw failure.error;
}
