/** A picture of all that packages' exports can reach, as plain data that another process can compare with its own. */
import Module from "node:module";
import { types } from "node:util";
import { BuiltInIndex } from "../driver/built-ins.ts";
import { digest } from "../driver/digest.ts";
import { syntaxOf } from "../driver/function-syntax.ts";
import { FunctionInternals, releaseHandles } from "../driver/inspector.ts";
import { isRequire } from "../driver/modules.ts";
import { ancestryOf } from "../driver/objects.ts";
import { scriptById } from "../driver/scripts.ts";
import { className, isNative, isObject, textOf } from "../reflection.ts";
import { BOUND_THIS, bytesOf, partsOf, type Step, variablesOf } from "./parts.ts";

/** A primitive, or the index of a figure in an array. */
export type Held = string | number | bigint | boolean | null | undefined | [index: number];

/** One object, function or symbol. */
export interface Figure {
  /** The figure that first led to it, or -1 for the exports of the file that has the same index. */
  from: number;
  step: Step;
  signature: string;
  /** None for what is not the package's to change, or has no parts that can be read. */
  parts: Map<Step, Held> | undefined;
  /** A digest, for a typed array. */
  bytes?: string;
  /** Its parts follow variables, so they cannot be changed themselves. */
  isNamespace?: boolean;
  /** The variables among its parts that some function assigns, with a name that is the same for all which share one. */
  mutable?: Map<Step, string>;
  /** Those that this function assigns. */
  assigns?: Step[];
}

export interface Picture {
  files: string[];
  figures: Figure[];
  /** The properties, on any object, to which the package assigns something random. */
  randomProperties: Set<Step>;
}

/** Larger arrays are the memory of WebAssembly or the like, and hold no settings. */
const MAX_COMPARED_BYTES = 2 ** 20;

export const digestOfBytes = (view: ArrayBufferView): string => digest(bytesOf(view), 16);

/** Values with different signatures cannot be two processes' copies of one value. */
export function signatureOf(value: object | symbol): string {
  if (typeof value === "symbol") return value.toString();
  if (types.isProxy(value)) return "Proxy";
  if (typeof value === "function") return `function ${digest(textOf(value), 12)}`;
  if (types.isRegExp(value)) return `/${value.source}/${value.flags}`;
  if (types.isDate(value)) return `Date ${Date.prototype.getTime.call(value)}`;
  if (ArrayBuffer.isView(value)) return `${className(Object.getPrototypeOf(value))} ${value.byteLength}`;
  if (value instanceof URL && value !== URL.prototype) return value.href;
  return Array.isArray(value) ? "Array" : types.isMap(value) ? "Map" : types.isSet(value) ? "Set" : "Object";
}

const GENERATOR_NAME = /random|prng|\brng\b|entropy/i;

const drawsRandom = (text: string): boolean =>
  GENERATOR_NAME.test(text) && /(random\w*|\brng)\)?\(/i.test(text.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, ""));

const RANDOM_ASSIGNMENT = /(\.[\w$]+)\s*(?:\?\?|\|\|)?=(?![=>])[^;{},]*?random\w*\)?\(/gi;

interface Use {
  figure: Figure;
  step: Step;
  variable: string;
}

class Painter {
  readonly figures: Figure[] = [];
  readonly randomProperties = new Set<Step>();
  readonly #values: (object | symbol)[] = [];
  readonly #indexes = new Map<unknown, number>();
  readonly #builtIns = new BuiltInIndex();
  readonly #uses: Use[] = [];
  readonly #assigned = new Set<string>();
  /** Pools of random bytes and the places in them. A copy in each slot would give each the same "random" ids. */
  readonly #random = new Set<string>();
  /** Figures that are named as random generators are. They are left out for the same reason. */
  readonly #generators = new Set<number>();

  constructor(exported: unknown[]) {
    this.#builtIns.addHidden();
    for (const value of exported) this.#add(Object(value), -1, "");
    for (const [index, value] of this.#values.entries()) if (this.#isOpen(value)) this.#fill(value, index);
    for (const { figure, step, variable } of this.#uses) {
      if (this.#random.has(variable)) figure.parts!.delete(step);
      else if (this.#assigned.has(variable)) (figure.mutable ??= new Map()).set(step, variable);
    }
    for (const index of this.#generators) this.figures[index].parts = undefined;
  }

  #add(value: object | symbol, from: number, step: Step): void {
    if (!this.#indexes.has(value)) this.#indexes.set(value, this.figures.length);
    this.#values.push(value);
    this.figures.push({ from, step, signature: signatureOf(value), parts: undefined });
  }

  #isOpen(value: object | symbol): value is object {
    if (typeof value === "symbol" || types.isProxy(value) || this.#builtIns.get(value)) return false;
    if (ArrayBuffer.isView(value)) return value.byteLength <= MAX_COMPARED_BYTES;
    return !(value instanceof Module) && !isRequire(value) && value !== Reflect.get(Module, "_cache");
  }

  #fill(object: object, index: number): void {
    const figure = this.figures[index];
    const variables = typeof object === "function" ? this.#variables(object, figure) : new Map();
    if (!variables) return;
    figure.parts = new Map();
    if (ArrayBuffer.isView(object)) figure.bytes = digestOfBytes(object);
    if (types.isModuleNamespaceObject(object)) figure.isNamespace = true;
    for (const [step, value] of [...partsOf(object), ...variables, ...this.#privateFields(object, index)]) {
      const isPrimitive = !isObject(value) && typeof value !== "symbol";
      if (!isPrimitive && !this.#indexes.has(value)) this.#add(value, index, step);
      if (!isPrimitive && GENERATOR_NAME.test(step)) this.#generators.add(this.#indexes.get(value)!);
      figure.parts.set(step, isPrimitive ? (value as Held) : [this.#indexes.get(value)!]);
    }
  }

  #privateFields(object: object, index: number): Map<Step, unknown> {
    const mayHaveSome =
      typeof object === "function"
        ? /^class\b.*\bstatic\s+#/s.test(textOf(object))
        : ancestryOf(Object.getPrototypeOf(object)).hasPrivateMembers;
    if (!mayHaveSome) return new Map();
    const internals = new FunctionInternals(object);
    const steps = internals.privateNames.map(name => `$${name}`);
    const figure = this.figures[index];
    (figure.assigns ??= []).push(...steps);
    for (const step of steps) (figure.mutable ??= new Map()).set(step, `${index} ${step}`);
    return variablesOf(internals, steps);
  }

  /** Gives nothing for a function of Node's. */
  #variables(fn: object, figure: Figure): Map<Step, unknown> | undefined {
    const internals = new FunctionInternals(fn);
    if (isNative(fn)) return internals.binding && variablesOf(internals, [BOUND_THIS]);
    const scriptId = internals.position?.scriptId;
    if (!scriptId || scriptById(scriptId).url.startsWith("node:")) return undefined;
    const text = textOf(fn);
    const syntax = syntaxOf(text);
    for (const [, property] of drawsRandom(text) ? text.matchAll(RANDOM_ASSIGNMENT) : [])
      this.randomProperties.add(property);
    const names = [...(syntax?.free.keys() ?? [])].filter(name => name !== "this");
    const variables = variablesOf(
      internals,
      names.map(name => `$${name}`),
    );
    const isClass = syntax?.form === "class";
    for (const [step, value] of variables) {
      const name = step.slice(1);
      const depth = internals.scopes.length - internals.scopes.findIndex(({ object }) => name in object);
      const variable = `${scriptId} ${depth} ${name}`;
      const { assigned } = syntax!.free.get(name)!;
      this.#uses.push({ figure, step, variable });
      if (assigned) this.#assigned.add(variable);
      // A class has the text of its methods, which are figures of their own.
      if (assigned && !isClass) (figure.assigns ??= []).push(step);
      if (!isClass && (assigned || ArrayBuffer.isView(value)) && drawsRandom(text)) this.#random.add(variable);
    }
    releaseHandles();
    return variables;
  }
}

export function paint(files: string[], exported: unknown[]): Picture {
  const { figures, randomProperties } = new Painter(exported);
  return { files, figures, randomProperties };
}
