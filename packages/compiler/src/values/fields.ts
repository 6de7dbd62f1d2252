// Taking all of an object's own fields at once, as spreading and `Object.entries` do.
import type { Operand } from "../ir/nodes.ts";
import type { Attempt } from "./attempt.ts";
import { boundValue } from "./captured.ts";
import { real } from "./making.ts";
import { type Fields, type Known, read, type Value } from "./value.ts";

export const fieldsOf = ({ names, cells }: Fields): [string, Value][] =>
  names.map((name, index) => [name, read(cells[index])]);

/** Adds a guard, for the tasks in which the user's code has any getter or setter. It is given the Set of their names. */
export function guardAgainstAccessors(attempt: Attempt, isHarmless: (names: Operand) => Operand): void {
  const { code, program } = attempt;
  const names = boundValue(attempt, undefined, "accessors", program.accessorNames(), (_, own) => own.accessorNames());
  const set = (names as Known).operand;
  code.if(code.binary(code.load("int", set, "size"), ">", 0), () => attempt.guard(isHarmless(set)));
}

function hasNoOwnGetter(object: unknown, names: Set<string>): boolean {
  if (typeof object !== "object" || object === null) return true;
  for (const name of names) if (Object.getOwnPropertyDescriptor(object, name)?.get) return false;
  return true;
}

/** The real value, which a guard shows to run no code when its own fields are read. */
export function withoutGetters(attempt: Attempt, value: Value): Operand {
  const operand = real(attempt, value);
  guardAgainstAccessors(attempt, names => attempt.code.call("boolean", "reads", hasNoOwnGetter, operand, names));
  return operand;
}
