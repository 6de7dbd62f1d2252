import type { Label, Operand, Procedure, Statement } from "../ir/nodes.ts";
import { operandsOf, walk, withBodies } from "../ir/walk.ts";

/** What must be in use for a statement to matter, or nothing if it always does. */
function servedBy(statement: Statement): Operand | Label | undefined {
  if (statement.kind === "assign") return statement.target;
  if (statement.kind === "break") return statement.label;
  if (statement.kind !== "define") return undefined;
  const [object] = statement.operands;
  if (statement.operation.op === "store" && object.kind === "constant" && object.isScratch) return object;
  return statement.effect === "writes" ? undefined : statement.target;
}

/** Keeps only the guards, the writes, and what those depend on. So a field that no step reads is never computed. */
export function removeDeadCode(procedure: Procedure): Procedure {
  const parents = new Map<Statement, Statement | undefined>();
  const servers = new Map<Operand | Label, Statement[]>();
  const live = new Set<Statement>();
  walk([...procedure.body, ...procedure.onFailure], (statement, parent) => {
    parents.set(statement, parent);
    const served = servedBy(statement);
    if (served) servers.get(served)?.push(statement) ?? servers.set(served, [statement]);
    else if (["define", "guard", "return"].includes(statement.kind)) live.add(statement);
  });

  const used = new Set<Operand | Label>();
  // A set visits what is added meanwhile.
  for (const statement of live) {
    const parent = parents.get(statement);
    if (parent) live.add(parent);
    for (const needed of "label" in statement ? [statement.label, ...operandsOf(statement)] : operandsOf(statement)) {
      if (used.has(needed)) continue;
      used.add(needed);
      for (const server of servers.get(needed) ?? []) live.add(server);
    }
  }

  const sweep = (statements: Statement[]): Statement[] =>
    statements.flatMap(statement => {
      if (statement.kind !== "declare") return live.has(statement) ? withBodies(statement, sweep) : [];
      const variables = statement.variables.filter(declared => used.has(declared));
      return variables.length > 0 ? { ...statement, variables } : [];
    });
  return { ...procedure, body: sweep(procedure.body) };
}
