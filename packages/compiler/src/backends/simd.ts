// Prints statements as a WebAssembly kernel that runs them for several rows at a time, one in each lane of some vectors.
// Each lane does the user's operations in the user's order, so its results have the same bits.
//
// Whatever is the same for all rows is not computed here. JavaScript has run it once, and has written to a tape each
// value that a lane needs and each way that a branch went, in the order in which the kernel comes to them.
import type { Label, Operand, Statement, Variable } from "../ir/nodes.ts";
import {
  block,
  breakTo,
  type Code,
  f64x2,
  get,
  i32,
  ifElse,
  instantiate,
  loop,
  repeatWhile,
  set,
  v128,
} from "./wasm.ts";

type Instruction = (...operands: Code[]) => Code;

export const LANE_OPERATORS: Record<string, Instruction> = {
  "binary +": f64x2.add,
  "binary -": f64x2.subtract,
  "binary *": f64x2.multiply,
  "binary /": f64x2.divide,
  "binary <": f64x2.less,
  "binary <=": f64x2.atMost,
  "binary >": f64x2.greater,
  "binary >=": f64x2.atLeast,
  "binary ===": f64x2.equal,
  "binary !==": f64x2.unequal,
  "binary &&": v128.and,
  "binary ||": v128.or,
  "unary !": v128.not,
  "unary -": f64x2.negate,
};

export const LANE_FUNCTIONS: Map<unknown, Instruction> = new Map([
  [Math.abs, f64x2.abs],
  [Math.sqrt, f64x2.sqrt],
]);

/** How many rows a kernel takes at once. Their numbers stay in the processor's first cache. */
export const KERNEL_ROWS = 256;
export const TAPE_ENTRIES: number = 2 ** 16;

export interface Lanes {
  /** Statements that compute only what varies. Any operand that none of them gives a value comes from the tape. */
  body: Statement[];
  inputs: Variable[];
  outputs: Variable[];
  isInLanes(operand: Operand): boolean;
}

export interface Kernel {
  /** The tape, and then a column for each input and each output. */
  numbers: Float64Array;
  /** Fills the outputs of the first rows. */
  run(rows: number): number;
}

/** Where in a kernel's numbers a column begins. The inputs' come first. */
export const columnAt = (index: number): number => TAPE_ENTRIES + index * KERNEL_ROWS;

const [ROWS, ROW_OFFSET, TAPE] = [0, 1, 2];

/** Each statement is run for this many vectors, which share its reading of the tape and do not wait for each other. */
const VECTORS = 2;
const VECTOR_BYTES = 16;

/** A local for each vector. */
type Locals = number[];

const eachVector = <T>(make: (vector: number) => T): T[] =>
  Array.from({ length: VECTORS }, (_, vector) => make(vector));

class KernelPrinter {
  readonly locals: ("i32" | "v128")[] = ["i32", "i32"];
  readonly #lanes: Lanes;
  readonly #indices = new Map<Operand, Locals>();
  /** What each enclosing construct can be left as, innermost last. */
  readonly #open: (Label | undefined)[] = [];

  constructor(lanes: Lanes) {
    this.#lanes = lanes;
  }

  #newLocals(): Locals {
    return eachVector(() => this.locals.push("v128"));
  }

  localsOf(operand: Operand): Locals {
    if (!this.#indices.has(operand)) this.#indices.set(operand, this.#newLocals());
    return this.#indices.get(operand)!;
  }

  #fromTape(read: Code): Code {
    return [read, set(TAPE, i32.add(get(TAPE), i32.of(8)))];
  }

  /** Reads the operands that are on the tape, and then sets each vector of `target`. */
  #compute(target: Locals, operands: Operand[], make: (values: Code[], vector: number) => Code): Code {
    const reading: Code[] = [];
    const sources = operands.map(operand => {
      if (this.#lanes.isInLanes(operand)) return this.localsOf(operand);
      const local = this.locals.push("v128");
      reading.push(set(local, this.#fromTape(v128.loadBoth(0, get(TAPE)))));
      return eachVector(() => local);
    });
    const valuesOf = (vector: number): Code[] => sources.map(locals => get(locals[vector]));
    return [reading, eachVector(vector => set(target[vector], make(valuesOf(vector), vector)))];
  }

  /** The upper half of 1 as a double is not 0. */
  #decision(): Code {
    return this.#fromTape(i32.load(4, get(TAPE)));
  }

  #within(labels: (Label | undefined)[], print: () => Code): Code {
    this.#open.push(...labels);
    const code = print();
    this.#open.length -= labels.length;
    return code;
  }

  /** With a `mask`, assignments touch only its lanes. */
  statements(statements: Statement[], mask?: Locals): Code {
    return statements.map(statement => this.#statement(statement, mask));
  }

  #masked(test: Operand, when: boolean, outer: Locals | undefined, body: Statement[]): Code {
    if (body.length === 0) return [];
    const mask = this.#newLocals();
    const setting = this.#compute(mask, [test], ([value], vector) => {
      const chosen = when ? value : v128.not(value);
      return outer ? v128.and(chosen, get(outer[vector])) : chosen;
    });
    return [setting, this.statements(body, mask)];
  }

  #statement(statement: Statement, mask: Locals | undefined): Code {
    switch (statement.kind) {
      case "define": {
        const { operation, operands, target } = statement;
        const [first, ...rest] = operands;
        const instruction =
          "operator" in operation
            ? LANE_OPERATORS[`${operation.op} ${operation.operator}`]
            : first.kind === "constant" && LANE_FUNCTIONS.get(first.make());
        return this.#compute(this.localsOf(target), operation.op === "call" ? rest : operands, values =>
          instruction ? instruction(...values) : values,
        );
      }
      case "assign": {
        const target = this.localsOf(statement.target);
        return this.#compute(target, [statement.value], ([value], vector) =>
          mask ? v128.select(value, get(target[vector]), get(mask[vector])) : value,
        );
      }
      case "if": {
        const { test, yes, no } = statement;
        if (!this.#lanes.isInLanes(test)) {
          return this.#within([undefined], () =>
            ifElse(this.#decision(), this.statements(yes, mask), this.statements(no, mask)),
          );
        }
        return [this.#masked(test, true, mask, yes), this.#masked(test, false, mask, no)];
      }
      case "block":
        return this.#within([statement.label], () => block(this.statements(statement.body, mask)));
      case "loop":
        return this.#within([statement.label, undefined], () =>
          block(loop([this.statements(statement.body, mask), breakTo(0)])),
        );
      case "break":
        return breakTo(this.#open.length - 1 - this.#open.indexOf(statement.label));
      default:
        throw new Error(`A kernel cannot hold a ${statement.kind}.`);
    }
  }
}

export function toKernel(lanes: Lanes): Kernel {
  const { inputs, outputs } = lanes;
  const printer = new KernelPrinter(lanes);
  const offset = (column: number, vector: number): number => 8 * columnAt(column) + vector * VECTOR_BYTES;
  const turn = [
    set(TAPE, i32.of(0)),
    inputs.map((input, index) =>
      printer.localsOf(input).map((local, vector) => set(local, v128.load(offset(index, vector), get(ROW_OFFSET)))),
    ),
    printer.statements(lanes.body),
    outputs.map((output, index) =>
      printer
        .localsOf(output)
        .map((local, vector) => v128.store(offset(inputs.length + index, vector), get(ROW_OFFSET), get(local))),
    ),
    set(ROW_OFFSET, i32.add(get(ROW_OFFSET), i32.of(VECTORS * VECTOR_BYTES))),
  ];
  const body = [repeatWhile(turn, i32.isLess(get(ROW_OFFSET), i32.shiftLeft(get(ROWS), i32.of(3)))), get(ROWS)];
  const { run, memory } = instantiate({
    parameters: 1,
    locals: printer.locals,
    body,
    memoryBytes: 8 * columnAt(inputs.length + outputs.length),
  });
  return { numbers: new Float64Array(memory), run };
}
