// Prints statements as a WebAssembly kernel that runs them for two rows at a time, one in each lane of a vector.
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

class KernelPrinter {
  readonly locals: ("i32" | "v128")[] = ["i32", "i32"];
  readonly #lanes: Lanes;
  readonly #indices = new Map<Operand, number>();
  /** What each enclosing construct can be left as, innermost last. */
  readonly #open: (Label | undefined)[] = [];

  constructor(lanes: Lanes) {
    this.#lanes = lanes;
  }

  local(operand: Operand): number {
    if (!this.#indices.has(operand)) this.#indices.set(operand, this.locals.push("v128"));
    return this.#indices.get(operand)!;
  }

  #fromTape(read: Code): Code {
    return [read, set(TAPE, i32.add(get(TAPE), i32.of(8)))];
  }

  #value(operand: Operand): Code {
    return this.#lanes.isInLanes(operand) ? get(this.local(operand)) : this.#fromTape(v128.loadBoth(0, get(TAPE)));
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
  statements(statements: Statement[], mask?: number): Code {
    return statements.map(statement => this.#statement(statement, mask));
  }

  #masked(test: Code, outer: number | undefined, body: Statement[]): Code {
    if (body.length === 0) return [];
    const mask = this.locals.push("v128");
    return [set(mask, outer === undefined ? test : v128.and(test, get(outer))), this.statements(body, mask)];
  }

  #statement(statement: Statement, mask: number | undefined): Code {
    switch (statement.kind) {
      case "define": {
        const { operation, operands, target } = statement;
        const [first, ...rest] = operands;
        const values = (operation.op === "call" ? rest : operands).map(operand => this.#value(operand));
        const instruction =
          "operator" in operation
            ? LANE_OPERATORS[`${operation.op} ${operation.operator}`]
            : first.kind === "constant" && LANE_FUNCTIONS.get(first.make());
        return set(this.local(target), instruction ? instruction(...values) : values);
      }
      case "assign": {
        const [target, value] = [this.local(statement.target), this.#value(statement.value)];
        return set(target, mask === undefined ? value : v128.select(value, get(target), get(mask)));
      }
      case "if": {
        const { test, yes, no } = statement;
        if (!this.#lanes.isInLanes(test)) {
          return this.#within([undefined], () =>
            ifElse(this.#decision(), this.statements(yes, mask), this.statements(no, mask)),
          );
        }
        return [this.#masked(this.#value(test), mask, yes), this.#masked(v128.not(this.#value(test)), mask, no)];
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
  const turn = [
    set(TAPE, i32.of(0)),
    inputs.map((input, index) => set(printer.local(input), v128.load(8 * columnAt(index), get(ROW_OFFSET)))),
    printer.statements(lanes.body),
    outputs.map((output, index) =>
      v128.store(8 * columnAt(inputs.length + index), get(ROW_OFFSET), get(printer.local(output))),
    ),
    set(ROW_OFFSET, i32.add(get(ROW_OFFSET), i32.of(16))),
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
