// Compiled code guesses, and learns from being wrong: at a captured value that differs in a later task, and at a guard
// that often fails. Then it is compiled again with that finding. Code that will not settle is given up.
import { type Binding, bind, type Finding, type Guard, type Program, Refusal } from "#compiler";

const MAX_COMPILATIONS = 12;

/** A guard is judged once it has failed this often. */
const MIN_MISSES = 16;
/** A record that fails a guard costs several times as much, so a guess is dropped at this share, and a loop at that. */
const MAX_SHARE_OF_GUESS = 0.02;
const MAX_SHARE_OF_LOOP = 0.2;

/** How some code has fared. */
export interface Tally {
  records: number;
  /** By guard. */
  misses: number[];
}

export interface Outcome<Code> {
  code?: Code;
  refusal?: Refusal;
}

/** `compile` may throw its refusal. The plain loop can do whatever a compiled one can, so a fault in compiling need not fail the job. */
function outcomeOf<Code>(compile: () => Outcome<Code>): Outcome<Code> {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error };
    return { refusal: new Refusal(`met a fault in the compiler (${String(error)})`, undefined, 0) };
  }
}

/** The code for one kind of input and sink, kept from task to task. */
export class Variant<Code> {
  outcome: Outcome<Code> | undefined;
  readonly findings: [site: string, Finding][] = [];
  /** The step whose guards have failed too often. Those before it may still be compiled. */
  uneven: Refusal | undefined;
  #compilations = 0;

  /** The code with this task's values for each of its lists of bindings, compiling it if need be. */
  boundFor(
    program: Program,
    functions: unknown[],
    compile: () => Outcome<Code>,
    bindingsOf: (code: Code) => Binding[][],
  ): { code: Code; bound: unknown[][] } | undefined {
    for (;;) {
      this.outcome ??= this.#compilations++ < MAX_COMPILATIONS ? outcomeOf(compile) : {};
      const { code } = this.outcome;
      if (!code) return undefined;
      const results = bindingsOf(code).map(bindings => bind(bindings, functions, program));
      const misfits = results.flatMap(result => result.misfits);
      if (misfits.length === 0) return { code, bound: results.map(result => result.values) };
      for (const { site } of misfits) this.learn(site, "varies");
    }
  }

  /** Gives whether the code has been dropped. */
  noteMiss(code: Tally & { guards: Guard[] }, guard: number): boolean {
    const misses = (code.misses[guard] = (code.misses[guard] ?? 0) + 1);
    const { guess, position, step } = code.guards[guard];
    if (misses < MIN_MISSES || misses < code.records * (guess ? MAX_SHARE_OF_GUESS : MAX_SHARE_OF_LOOP)) return false;
    if (guess) {
      this.learn(guess, "misses");
      return true;
    }
    const refusal = new Refusal("often meets a value that is left to the function itself", position, step, "uneven");
    const sparesSteps = step > 0 && step < (this.uneven?.step ?? Infinity);
    this.outcome = sparesSteps ? undefined : { refusal };
    this.uneven = refusal;
    return true;
  }

  learn(site: string, finding: Finding): void {
    this.findings.push([site, finding]);
    this.outcome = undefined;
  }
}
