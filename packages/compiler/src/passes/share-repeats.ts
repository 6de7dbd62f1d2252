import type { Operand, Procedure, Statement } from "../ir/nodes.ts";
import { withBodies, withOperands } from "../ir/walk.ts";

function nameOf(operand: Operand): string {
  if (operand.kind !== "literal") return `#${operand.id}`;
  return Object.is(operand.value, -0) ? "-0" : `${typeof operand.value} ${JSON.stringify(String(operand.value))}`;
}

/** Computes each pure operation once, and tests each guard once, where an earlier one is sure to have run. */
export function shareRepeats(procedure: Procedure): Procedure {
  const replaced = new Map<Operand, Operand>();
  const current = (operand: Operand): Operand => replaced.get(operand) ?? operand;

  function share(statements: Statement[], outer: ReadonlyMap<string, Operand>): Statement[] {
    const seen = new Map(outer);
    return statements.flatMap(original => {
      const statement = withOperands(original, current);
      if (statement.kind === "guard") {
        const key = `guard ${nameOf(statement.test)}`;
        if (seen.has(key)) return [];
        seen.set(key, statement.test);
      } else if (statement.kind === "define" && statement.effect === "none") {
        const { operation, operands, target } = statement;
        const key = `${JSON.stringify(operation)} ${operands.map(nameOf).join()}`;
        const earlier = operation.op === "copy" ? operands[0] : seen.get(key);
        if (earlier) {
          replaced.set(target, earlier);
          return [];
        }
        seen.set(key, target);
        // An earlier copy of this statement may have been shared.
        replaced.delete(target);
      }
      return withBodies(statement, body => share(body, seen));
    });
  }

  return { ...procedure, body: share(procedure.body, new Map()) };
}
