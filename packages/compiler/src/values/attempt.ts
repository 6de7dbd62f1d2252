import type { Cure } from "#plan";
import { Builder } from "../ir/builder.ts";
import type { Input, Operand, Statement, Variable } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import type { Program } from "../program.ts";
import type { ScratchText } from "../support/scratch-text.ts";
import type { Binding } from "./bindings.ts";
import { BEGIN_AGAIN, type Decisions, type Finding } from "./decisions.ts";
import type { Pool, Site, Value } from "./value.ts";

/** A place in one of the user's functions. */
export interface Position {
  fn: object;
  offset: number;
}

/** The code does something that the compiler cannot do, or cannot show to have no effect. */
export class Refusal extends Error {
  readonly position: Position | undefined;
  readonly step: number;
  readonly cure: Cure | undefined;

  /** The message reads on from "Not compiled, because it". */
  constructor(message: string, position: Position | undefined, step: number, cure?: Cure) {
    super(message);
    this.cure = cure;
    this.step = step;
    this.position = position;
  }
}

const SYNTAX_NAMES: Record<string, string> = {
  ClassDeclaration: "a class of its own",
  ClassExpression: "a class of its own",
  TaggedTemplateExpression: "a tagged template",
  ImportExpression: "`import()`",
};

export interface Guard {
  step: number;
  position: Position | undefined;
  /** The site whose guess it checks, if the code could do without. */
  guess: Site | undefined;
}

/** What stays the same through all the attempts at one procedure. */
export interface Compilation {
  program: Program;
  decisions: Decisions;
  bindings: Binding[];
  /** The parameter that holds a task's value for each binding. */
  bound: Input;
  /** Holds the texts that the procedure makes. */
  scratch?: ScratchText;
}

/** One attempt at building a procedure: the code so far, and what has been learnt on the way. */
export class Attempt {
  readonly code: Builder = new Builder();
  readonly compilation: Compilation;
  readonly program: Program;
  readonly decisions: Decisions;
  /** By their ids. */
  readonly guards: Guard[] = [];
  /** The syntax that is being evaluated. */
  position: Position | undefined;
  /** The index of the step that is being evaluated. The sink comes after the last. */
  step = 0;
  /** Where it first reads a captured object that other code could change. */
  readsStateAt: { step: number; position: Position | undefined } | undefined;
  /** Whether its records may hold objects that it did not make. */
  sharesObjects = false;
  /** The latest step that gives several results, between which compiled code runs. It runs from `from` on. */
  branching: { step: number; from: number } | undefined;
  /** The first step that may read an object after an earlier result, which holds that object, has been given. */
  readsResultsFrom: number | undefined;
  /** Whether a record that fails a guard may run code that has an effect. */
  leavesOutCode = false;
  /** Counts the assignments and other changes that it has met. */
  changes = 0;
  /** The step of each that changes a real object. */
  readonly realChanges: number[] = [];
  /** The Sets and Maps whose items are being gone through. */
  readonly iterating: Operand[] = [];
  /** The first step whose code runs between two results of one record. */
  repeatsFrom = Infinity;
  /** Runs before the first row. */
  readonly prologue: Statement[] = [];
  /** Whether it does something faster than the user's own function would, besides making fewer objects. */
  gains = false;
  /** By their sites' leader. They are emptied for each record. */
  readonly pools: Map<Site, Pool> = new Map();
  /** How much of the scratch this record has used. */
  scratchEnd: Variable | undefined;
  /** Declared by `beginRecord`. */
  readonly recordVariables: Variable[] = [];
  /** The functions that are being inlined, one within another. */
  readonly calls: object[] = [];

  constructor(compilation: Compilation) {
    this.compilation = compilation;
    this.program = compilation.program;
    this.decisions = compilation.decisions;
  }

  beginRecord(): void {
    this.code.add({ kind: "declare", variables: this.recordVariables });
  }

  /** Leaves the record to the user's own functions unless the test holds. */
  guard(test: Operand, guess?: Site): void {
    if (test.kind !== "literal") this.code.add({ kind: "guard", test, id: this.#newGuard(guess) });
    else if (!test.value) this.giveUp(guess);
  }

  /** For where the user's code would throw, or a guess is plainly wrong. */
  giveUp(guess?: Site): never {
    return this.code.leave({ kind: "guard", test: literal(false), id: this.#newGuard(guess) });
  }

  #newGuard(guess: Site | undefined): number {
    return this.guards.push({ step: this.step, position: this.position, guess }) - 1;
  }

  /** Builds one arm of a choice. If it cannot be compiled, the guess is that few records take it. */
  arm<Result>(site: Site, test: Operand, build: () => Result): Result {
    if (test.kind === "literal" || !this.guesses(site)) return build();
    if (this.decisions.has(site, "leftOut")) {
      this.leavesOutCode = true;
      return this.giveUp(site);
    }
    const { step } = this;
    try {
      return build();
    } catch (thrown) {
      if (thrown instanceof Refusal && thrown.step === step && !this.decisions.areNew) this.revise([site], "leftOut");
      throw thrown;
    }
  }

  /** Whether the guess at a site is still worth making. */
  guesses(site: Site): boolean {
    return !this.decisions.has(site, "misses");
  }

  /** To be called for each object whose contents are read. */
  willRead(object: Value): void {
    if (object.kind === "known" && !object.isConstant)
      this.readsStateAt ??= { step: this.step, position: this.position };
  }

  /** To be called for each change to a real object. Only one that this run of this record has made may change. */
  willChangeReal(object: Value, what: string): void {
    if (object.kind !== "scalar" || !object.isOwn) this.refuse(`changes ${what} that it did not make`, "effect");
    this.changes++;
    this.realChanges.push(this.step);
  }

  /** For what depends only on the procedure's parameters. */
  oncePerCall(compute: () => Operand): Operand {
    let result: Operand;
    this.prologue.push(...this.code.nested(() => (result = compute())).body);
    return result!;
  }

  refuse(reason: string, cure?: Cure): never {
    throw new Refusal(reason, this.position, this.step, cure);
  }

  refuseSyntax(type: string): never {
    return this.refuse(`uses ${SYNTAX_NAMES[type] ?? "syntax that the compiler does not know"}`);
  }

  /** Notes that the sites need other treatment than they got, and begins again. */
  revise(sites: Site[], ...findings: Finding[]): never {
    this.decisions.note(sites, ...findings);
    if (this.decisions.areNew) throw BEGIN_AGAIN;
    return this.refuse("changes an object in a way that cannot be followed");
  }
}
