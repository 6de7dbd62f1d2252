import { watchBuiltIns } from "#base";
import { type ParsedFunction, type Receiver, textOf } from "#closures";
import type { Program } from "#compiler";
import { LIBRARY } from "../library/index.ts";

const MAX_PARSED_TEXTS = 8192;

/** Those of the engine's own steps that name nothing outside themselves. */
const SELF_CONTAINED: unknown[] = [LIBRARY.identity, LIBRARY.one, LIBRARY.asKey, LIBRARY.addNumbers];
const NO_VARIABLES = new Map<string, unknown>();

/** What every function has, and which holds no state of the user's. */
const INNATE_KEYS: PropertyKey[] = ["length", "name", "prototype", "arguments", "caller"];

/** The user's program as far as it has reached this slot, for the compiler. */
export class SlotProgram implements Program {
  readonly builtInsAreOriginal: () => boolean = watchBuiltIns();
  readonly isConstant: (value: object) => boolean;
  readonly #receiver: Receiver;
  readonly #parsed = new Map<string, ParsedFunction | undefined>();
  readonly #variables = new WeakMap<unknown[], Map<string, unknown>>();

  constructor(receiver: Receiver, isConstant: (value: object) => boolean) {
    this.#receiver = receiver;
    this.isConstant = isConstant;
  }

  /** Gets the syntax of whatever functions have arrived since the last call. */
  async parseNew(askDriver: (texts: string[]) => Promise<unknown>): Promise<void> {
    const { code } = this.#receiver;
    if (this.#parsed.size > MAX_PARSED_TEXTS) this.#parsed.clear();
    const texts = [...SELF_CONTAINED.map(textOf), ...code.takeNewTexts()].filter(text => !this.#parsed.has(text));
    if (texts.length === 0) return;
    for (const [index, parsed] of ((await askDriver(texts)) as (ParsedFunction | undefined)[]).entries()) {
      this.#parsed.set(texts[index], parsed);
      for (const name of parsed?.accessors ?? []) code.noteAccessor(name);
    }
  }

  syntaxOf(fn: object): ReturnType<Program["syntaxOf"]> {
    return this.variablesOf(fn) && (this.#parsed.get(textOf(fn))?.node as ReturnType<Program["syntaxOf"]>);
  }

  variablesOf(fn: object): ReadonlyMap<string, unknown> | undefined {
    const code = this.#receiver.code.of(fn);
    if (!code) return SELF_CONTAINED.includes(fn) ? NO_VARIABLES : undefined;
    const { source, owner, variables } = code;
    if (!this.#variables.has(variables)) {
      // A class or a function knows itself by the name in its text.
      const own = (this.#parsed.get(textOf(owner))?.node as { id?: { name: string } } | undefined)?.id?.name;
      const captured = source.names.map((name, index): [string, unknown] => [name, variables[index]]);
      this.#variables.set(variables, new Map(own === undefined ? captured : [[own, owner], ...captured]));
    }
    return this.#variables.get(variables);
  }

  placeOf(fn: object, offset: number): string | undefined {
    const source = this.#receiver.code.of(fn)?.source;
    if (!source) return undefined;
    const text = textOf(fn);
    const lines = source.text
      .slice(0, source.text.indexOf(text) + offset - (this.#parsed.get(text)?.shift ?? 0))
      .split("\n");
    const column = lines.at(-1)!.length + (lines.length === 1 ? source.columnOffset : 0);
    return `${source.filename}:${source.lineOffset + lines.length}:${column + 1}`;
  }

  prototypes(): object[] {
    return this.#receiver.prototypes;
  }

  prototypeOf(classId: string): object {
    return this.#receiver.prototypeOf(classId);
  }

  idOf(prototype: object): string {
    return this.#receiver.idOf(prototype);
  }

  classOf(fn: object): { prototype: object } | undefined {
    const owner = this.#receiver.code.of(fn)?.owner;
    return owner && this.syntaxOf(owner)?.type === "ClassExpression" ? (owner as { prototype: object }) : undefined;
  }

  accessorNames(): ReadonlySet<string> {
    return this.#receiver.code.accessors;
  }

  /** Whether a function can get at a captured object, and so might change it. */
  reachesState(root: unknown): boolean {
    const reached = new Set([root]);
    for (const value of reached) {
      if (typeof value === "object" && value !== null && !this.isConstant(value)) return true;
      if (typeof value !== "function") continue;
      const variables = this.variablesOf(value);
      // The engine's own bound functions hold the user's.
      if (!variables && value === root) return true;
      if (!variables) continue;
      for (const each of variables.values()) reached.add(each);
      for (const holder of [value, value.prototype ?? {}]) {
        for (const key of Reflect.ownKeys(holder).filter(each => !INNATE_KEYS.includes(each))) {
          const { value: member, get } = Object.getOwnPropertyDescriptor(holder, key)!;
          if (typeof (get ?? member) !== "function") return true;
          reached.add(get ?? member);
        }
      }
    }
    return false;
  }
}
