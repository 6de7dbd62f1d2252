// How each operand of a loop over rows varies from row to row.
import { LANE_FUNCTIONS, LANE_OPERATORS } from "../backends/simd.ts";
import type { Definition, Input, Operand, Statement, Variable } from "../ir/nodes.ts";
import { isNumeric } from "../ir/operands.ts";
import { bodiesOf } from "../ir/walk.ts";

/** The same for every row; or arithmetic on a row's numbers, which a vector's lanes can do; or anything else. */
export const [UNIFORM, LANES, OTHER] = [0, 1, 2];

const rootOf = (input: Input): Input => (input.part ? rootOf(input.part.of) : input);

export class Variation {
  readonly #of = new Map<Operand, number>();
  readonly #row: Variable;
  readonly #sink: Input;

  constructor(body: Statement[], row: Variable, sink: Input) {
    this.#row = row;
    this.#sink = sink;
    this.#of.set(row, OTHER);
    const declaredUnder = new Map<Operand, Statement[]>();
    let isSettled = false;
    const raise = (operand: Operand, to: number): void => {
      if (to <= this.of(operand)) return;
      this.#of.set(operand, to);
      isSettled = false;
    };
    const visit = (statements: Statement[], around: Statement[]): void => {
      for (const statement of statements) {
        if (statement.kind === "define") raise(statement.target, this.#ofDefinition(statement));
        if (statement.kind === "declare") for (const each of statement.variables) declaredUnder.set(each, around);
        if (statement.kind === "count") raise(statement.index, this.#ofControl(statement));
        if (statement.kind === "assign") {
          // A variable also varies with the tests that stand between its declaration and an assignment.
          const controls = around.slice(declaredUnder.get(statement.target)?.length).map(each => this.#ofControl(each));
          const own = Math.max(this.of(statement.value), ...controls);
          raise(statement.target, own === LANES && !isNumeric(statement.target.type) ? OTHER : own);
        }
        for (const inner of bodiesOf(statement)) visit(inner, [...around, statement]);
      }
    };
    while (!isSettled) {
      isSettled = true;
      visit(body, []);
    }
  }

  of(operand: Operand): number {
    if (operand.kind === "input") return rootOf(operand) === this.#sink ? OTHER : UNIFORM;
    if (operand.kind === "constant") return operand.isFunction ? UNIFORM : OTHER;
    return this.#of.get(operand) ?? UNIFORM;
  }

  /** Whether it reads the row's own cell of a column of numbers. */
  isCell({ operation, operands: [column, index], target }: Definition): boolean {
    return (
      operation.op === "load" &&
      column.kind === "input" &&
      this.of(column) === UNIFORM &&
      index === this.#row &&
      isNumeric(target.type)
    );
  }

  /** Whether what a statement holds runs for some rows and not for others. */
  #ofControl(statement: Statement): number {
    if (statement.kind === "if") return this.of(statement.test);
    const isCounted = statement.kind !== "count" || this.of(statement.from) + this.of(statement.to) === UNIFORM;
    const breaksForSome = (statements: Statement[], isForSome: boolean): boolean =>
      statements.some(each =>
        each.kind === "break"
          ? isForSome
          : bodiesOf(each).some(body =>
              breaksForSome(body, isForSome || (each.kind === "if" && this.of(each.test) !== UNIFORM)),
            ),
      );
    return isCounted && !breaksForSome(bodiesOf(statement)[0], false) ? UNIFORM : OTHER;
  }

  #ofDefinition(definition: Definition): number {
    const { operation, operands, effect } = definition;
    if (this.isCell(definition)) return LANES;
    const most = Math.max(UNIFORM, ...operands.map(each => this.of(each)));
    if (most === OTHER || (effect !== "none" && operation.op !== "load" && operation.op !== "copy")) return OTHER;
    if (most === UNIFORM) return UNIFORM;
    const isNumber = (operand: Operand): boolean => isNumeric(operand.type);
    const isMask = (operand: Operand): boolean => operand.type === "boolean" && this.of(operand) === LANES;
    const [first, ...rest] = operands;
    const fits =
      operation.op === "binary" || operation.op === "unary"
        ? `${operation.op} ${operation.operator}` in LANE_OPERATORS &&
          operands.every(/[&|]|^!$/.test(operation.operator) ? isMask : isNumber)
        : operation.op === "call"
          ? first.kind === "constant" && LANE_FUNCTIONS.has(first.make()) && rest.length === 1 && isNumber(rest[0])
          : operation.op === "copy";
    return fits ? LANES : OTHER;
  }
}
