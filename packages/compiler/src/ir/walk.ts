import type { Operand, Statement } from "./nodes.ts";

/** What a statement itself reads, apart from the statements inside it. */
export function operandsOf(statement: Statement): Operand[] {
  switch (statement.kind) {
    case "define":
      return statement.operands;
    case "assign":
    case "return":
      return [statement.value];
    case "if":
    case "guard":
      return [statement.test];
    case "count":
      return [statement.from, statement.to];
    default:
      return [];
  }
}

export function bodiesOf(statement: Statement): Statement[][] {
  return statement.kind === "if" ? [statement.yes, statement.no] : "body" in statement ? [statement.body] : [];
}

/** Visits every statement in order, with the one that holds it. */
export function walk(
  statements: Statement[],
  visit: (statement: Statement, parent?: Statement) => void,
  parent?: Statement,
): void {
  for (const statement of statements) {
    visit(statement, parent);
    for (const body of bodiesOf(statement)) walk(body, visit, statement);
  }
}

export function withOperands(statement: Statement, change: (operand: Operand) => Operand): Statement {
  switch (statement.kind) {
    case "define":
      return { ...statement, operands: statement.operands.map(change) };
    case "assign":
    case "return":
      return { ...statement, value: change(statement.value) };
    case "if":
    case "guard":
      return { ...statement, test: change(statement.test) };
    case "count":
      return { ...statement, from: change(statement.from), to: change(statement.to) };
    default:
      return statement;
  }
}

export function withBodies(statement: Statement, change: (body: Statement[]) => Statement[]): Statement {
  if (statement.kind === "if") return { ...statement, yes: change(statement.yes), no: change(statement.no) };
  return "body" in statement ? { ...statement, body: change(statement.body) } : statement;
}
