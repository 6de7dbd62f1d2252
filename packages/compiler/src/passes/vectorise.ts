// Finds, in the loop over rows, an inner loop that does only arithmetic on a row's numbers and on values that all rows
// share, such as a search for the nearest centre. That loop is run for many rows at once by a SIMD kernel, and each
// row then only picks up its results. If the shared values turn out not to be numbers, it runs as it was.
import { columnAt, KERNEL_ROWS, type Kernel, TAPE_ENTRIES, toKernel } from "../backends/simd.ts";
import { Builder } from "../ir/builder.ts";
import type { Count, Definition, Label, Operand, Procedure, Statement, Variable } from "../ir/nodes.ts";
import { constant, isNumeric, newId } from "../ir/operands.ts";
import { bodiesOf, operandsOf, walk, withBodies } from "../ir/walk.ts";
import { LANES, OTHER, UNIFORM, Variation } from "./variation.ts";

/** A kernel is not worth calling for less. */
const MIN_OPERATIONS = 4;

/** Thrown for a statement that lanes cannot run. */
const UNFIT = Symbol("unfit");

function everyIn(statements: Statement[]): Statement[] {
  const all: Statement[] = [];
  walk(statements, statement => all.push(statement));
  return all;
}

const targetOf = (statement: Statement): Variable | undefined => ("target" in statement ? statement.target : undefined);

/** Takes statements apart into those for the kernel and those that write its tape. */
class Splitting {
  readonly tape: Builder = new Builder();
  readonly cells: Definition[] = [];
  readonly #variation: Variation;
  readonly #written: Variable;
  readonly #giveUp: Label;
  readonly #numbers: Operand;

  constructor(variation: Variation, giveUp: Label, numbers: Operand) {
    this.#variation = variation;
    this.#giveUp = giveUp;
    this.#numbers = numbers;
    this.#written = this.tape.declare("int", 0);
  }

  #giveUpIf(test: Operand): void {
    this.tape.add({ kind: "if", test, yes: [{ kind: "break", label: this.#giveUp }], no: [] });
  }

  #record(number: Operand): void {
    const { tape } = this;
    const at = tape.now(this.#written);
    this.#giveUpIf(tape.binary(at, "===", TAPE_ENTRIES));
    tape.store(this.#numbers, at, number);
    tape.assign(this.#written, tape.plus(at, 1));
  }

  #apart(statements: Statement[], isMasked: boolean): { uniform: Statement[]; lanes: Statement[] } {
    let lanes: Statement[] = [];
    const { body } = this.tape.nested(() => (lanes = this.split(statements, isMasked)));
    return { uniform: body, lanes };
  }

  /** Gives the kernel's statements. Under a mask, the tape's run whichever way a row goes. */
  split(statements: Statement[], isMasked = false): Statement[] {
    return statements.flatMap((statement): Statement | Statement[] => {
      const variation = this.#variation;
      const { tape } = this;
      const target = targetOf(statement);
      if (target ? variation.of(target) === OTHER : statement.kind === "count" || statement.kind === "return")
        throw UNFIT;
      if (target && variation.of(target) === LANES) {
        if (statement.kind === "define" && variation.isCell(statement)) {
          this.cells.push(statement);
          return [];
        }
        for (const operand of operandsOf(statement))
          if (variation.of(operand) === UNIFORM && isNumeric(operand.type)) this.#record(operand);
        return statement;
      }
      if (statement.kind === "if" && variation.of(statement.test) === LANES) {
        return { ...statement, yes: this.split(statement.yes, true), no: this.split(statement.no, true) };
      }
      if (
        operandsOf(statement).some(operand => variation.of(operand) !== UNIFORM) ||
        (isMasked && statement.kind === "break")
      )
        throw UNFIT;
      if (statement.kind === "guard") this.#giveUpIf(tape.unary("!", statement.test));
      // Later passes tell statements apart by identity, and the original stays too.
      else if (bodiesOf(statement).length === 0) tape.add({ ...statement });
      else {
        if (statement.kind === "if") this.#record(tape.select(statement.test, 1, 0));
        const parts = new Map(bodiesOf(statement).map(body => [body, this.#apart(body, isMasked)]));
        tape.add(withBodies(statement, body => parts.get(body)!.uniform));
        return withBodies(statement, body => parts.get(body)!.lanes);
      }
      return statement.kind === "break" ? statement : [];
    });
  }
}

/** Of the statements before a loop, those that it depends on, and the guards that make the uniform ones safe. */
function neededBy(loop: Statement, before: Statement[], variation: Variation): Statement[] {
  const needed = new Set(
    everyIn([loop]).flatMap(each => [...operandsOf(each), ...(each.kind === "assign" ? [each.target] : [])]),
  );
  const kept: Statement[] = [];
  for (const statement of before.toReversed()) {
    const inner = everyIn([statement]);
    const isGuard = statement.kind === "guard" && variation.of(statement.test) === UNIFORM;
    if (!isGuard && statement.kind !== "declare" && !inner.some(each => needed.has(targetOf(each)!))) continue;
    kept.unshift(statement);
    for (const each of inner) for (const operand of operandsOf(each)) needed.add(operand);
  }
  return kept;
}

function copyColumn(
  numbers: Float64Array,
  at: number,
  column: Float64Array | Int32Array,
  row: number,
  rows: number,
): void {
  numbers.set(column.subarray(row, row + rows), at);
}

/** What to run before the rows, and what to run in place of the loop. */
function withKernel(
  rows: Count,
  loop: Statement,
  before: Statement[],
  variation: Variation,
): { setUp: Statement[]; use: Statement[] } {
  const inside = new Set(everyIn([loop]));
  const readOutside = new Set(everyIn(rows.body).flatMap(each => (inside.has(each) ? [] : operandsOf(each))));
  const outputs = [
    ...new Set(
      [...inside].flatMap(each => (each.kind === "assign" && readOutside.has(each.target) ? each.target : [])),
    ),
  ];
  const operations = [...inside].filter(each => each.kind === "define" && variation.of(each.target) === LANES).length;
  if (operations < MIN_OPERATIONS || outputs.some(output => variation.of(output) !== LANES)) throw UNFIT;

  let kernel: Kernel;
  const numbers: Operand = { kind: "constant", id: newId(), type: "any", make: () => kernel.numbers };
  const giveUp = { id: newId() };
  const splitting = new Splitting(variation, giveUp, numbers);
  const body = splitting.split([...neededBy(loop, before, variation), loop]);
  const { cells, tape } = splitting;
  kernel = toKernel({
    body,
    inputs: cells.map(cell => cell.target),
    outputs,
    isInLanes: operand => variation.of(operand) === LANES,
  });

  const code = new Builder();
  const [isTaped, first] = [code.declare("boolean", false), code.declare("int", code.minus(rows.from, KERNEL_ROWS))];
  tape.assign(isTaped, true);
  code.add({ kind: "block", label: giveUp, body: tape.body });
  const runKernel = (): void => {
    const count = code.call("int", "none", Math.min, code.minus(rows.to, rows.index), KERNEL_ROWS);
    for (const [index, { operands }] of cells.entries())
      code.call("any", "writes", copyColumn, numbers, columnAt(index), operands[0], rows.index, count);
    code.define("int", "writes", { op: "call" }, constant(kernel.run), count);
    code.assign(first, rows.index);
  };
  const pickUp = (): void => {
    code.if(code.binary(code.minus(rows.index, code.now(first)), ">=", KERNEL_ROWS), runKernel);
    for (const [index, output] of outputs.entries()) {
      const result = code.load(
        "number",
        numbers,
        code.plus(code.minus(rows.index, code.now(first)), columnAt(cells.length + index)),
      );
      code.assign(output, output.type === "int" ? code.binary(result, "|", 0) : result);
    }
  };
  const use = code.nested(() => code.if(code.now(isTaped), pickUp, () => code.add(loop))).body;
  return { setUp: code.body, use };
}

export function vectorise(procedure: Procedure): Procedure {
  const rows = procedure.body.find(statement => statement.kind === "count");
  if (!rows || !everyIn(rows.body).some(statement => statement.kind === "loop")) return procedure;
  const variation = new Variation(rows.body, rows.index, procedure.parameters[2]);
  const setUp: Statement[] = [];
  const visit = (statements: Statement[], outer: Statement[]): Statement[] =>
    statements.flatMap((statement, index) => {
      const before = [...outer, ...statements.slice(0, index)];
      if (statement.kind === "if") return withBodies(statement, body => visit(body, before));
      if (statement.kind !== "loop") return statement;
      try {
        const found = withKernel(rows, statement, before, variation);
        setUp.push(...found.setUp);
        return found.use;
      } catch (thrown) {
        if (thrown !== UNFIT) throw thrown;
        return statement;
      }
    });
  const body = visit(rows.body, []);
  return {
    ...procedure,
    body: procedure.body.flatMap(statement => (statement === rows ? [...setUp, { ...rows, body }] : statement)),
  };
}
