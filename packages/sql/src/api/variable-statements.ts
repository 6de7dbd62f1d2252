// Session variables and EXECUTE IMMEDIATE.

import { type DataType, fail, suggest, tokenize, typeName } from "#schema";
import { Meaning, type Variable, variablePaths } from "../model/definitions.ts";
import { castTo, type Expression, isDefaultWord, literal, ordinal, unaliased } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { Parameters } from "../parser/cursor.ts";
import { query } from "../parser/queries.ts";
import { parseWhole } from "../parser/statements.ts";
import type { VariableStatement } from "../parser/variable-statements.ts";
import type { Workspace } from "./workspace.ts";

type Held = Pick<Variable, "type" | "text">;
type Execution = Extract<VariableStatement, { kind: "execute" }>;
type Run = (text: string, values?: Parameters) => Relation;

const oneRow = (value: Expression): Relation => select({ kind: "one-row" }, [value]);

/** The text that a variable holds, if the statement that sets it has ended. */
export function variableText(workspace: Workspace, path: string[]): string | undefined {
  const [[name, fields]] = variablePaths(path);
  const meaning = fields.length === 0 ? workspace.names.variables?.get(name) : undefined;
  const variable = meaning?.isSet || workspace.commands.isIdle ? meaning?.value : undefined;
  return variable?.type.kind === "string" ? (variable.text ?? undefined) : undefined;
}

/** The values of a query's only row, cast to those of `types` that are given. With no row they are null. */
async function evaluate(workspace: Workspace, relation: Relation, types: (DataType | undefined)[]): Promise<Held[]> {
  const cast = derive(relation, ({ relation: input, fields }) => {
    if (fields.length !== types.length)
      fail("ASSIGNMENT_ARITY_MISMATCH", `${fields.length} values are given for ${types.length} variables.`);
    const items = types.map((type, i) => (type ? castTo(ordinal(i), type) : ordinal(i)));
    return { kind: "limit", input: select(input, items), count: literal(2) };
  });
  const { fields } = await workspace.lower(cast);
  const texts = await workspace.lower(cast, "variables");
  const [row, second] = await workspace.execution.collect<(string | null)[]>("sql", texts, "array");
  if (second) fail("ROW_SUBQUERY_TOO_MANY_ROWS", "A query that sets variables gave more than one row.");
  return fields.map(({ type }, i) => ({ type, text: row?.[i] ?? null }));
}

/** Gives the names new meanings at once, and has a command find them. */
function redefine(
  workspace: Workspace,
  names: string[],
  find: (before: (Variable | undefined)[]) => Promise<(Variable | undefined)[]>,
): Relation {
  const variables = new Map(workspace.catalog.variables);
  const meanings = names.map(name => new Meaning(variables.get(name)));
  for (const [i, name] of names.entries()) variables.set(name, meanings[i]);
  workspace.catalog = { ...workspace.catalog, variables };
  return workspace.command(async () => {
    const found = await find(meanings.map(meaning => meaning.value));
    for (const [i, meaning] of meanings.entries()) meaning.set(found[i]);
  });
}

function noVariable(
  condition: "UNRESOLVED_VARIABLE" | "VARIABLE_NOT_FOUND",
  name: string,
  workspace: Workspace,
): never {
  const known = [...(workspace.names.variables ?? [])].flatMap(([other, { value }]) => (value ? other : []));
  return fail(condition, `There is no variable \`${name}\`.${suggest(name, known) || " Make it with DECLARE."}`);
}

/** An item that is just the word DEFAULT is its variable's default, unless a column has that name. */
function withDefaults(relation: Relation, variables: Variable[]): Relation {
  const filled = (items: Expression[], isColumn = (_: Expression) => false): Expression[] =>
    items.map((item, i) => {
      const isDefault = isDefaultWord(item) && !isColumn(item);
      return (isDefault && variables[i]?.initial) || item;
    });
  if (relation.kind === "limit") return { ...relation, input: withDefaults(relation.input, variables) };
  if (relation.kind === "values") return { ...relation, rows: relation.rows.map(row => filled(row)) };
  if (relation.kind !== "select") return relation;
  return derive(relation.input, ({ relation: input, find }) => ({
    ...relation,
    input,
    items: filled(relation.items, item => find(item).length > 0),
  }));
}

function assign(workspace: Workspace, names: string[], source: () => Relation | Promise<Relation>): Relation {
  return redefine(workspace, names, async before => {
    const variables = before.map((variable, i) => variable ?? noVariable("UNRESOLVED_VARIABLE", names[i], workspace));
    const types = variables.map(({ type }) => type);
    const values = await evaluate(workspace, withDefaults(await source(), variables), types);
    return variables.map((variable, i) => ({ ...variable, text: values[i].text }));
  });
}

/** By place if the text has a `?`, and otherwise by name. A variable is its own name. */
function markerValues(text: string, using: Expression[], { names: catalog }: Workspace): Parameters {
  const closed = (item: Expression): Expression => ({ kind: "closed", value: unaliased(item), catalog });
  if (tokenize(text).some(token => token.key === "?")) return using.map(closed);
  const values = new Map<string, Expression>();
  for (const item of using) {
    const name = item.kind === "alias" ? item.names[0] : item.kind === "column" ? item.path.at(-1) : undefined;
    if (name === undefined) fail("The statement has no `?`, so each value after USING needs a name: add AS.", item.at);
    if (values.has(name)) fail(`USING gives \`${name}\` twice.`, item.at);
    values.set(name, closed(item));
  }
  return values;
}

function execute(workspace: Workspace, { text: written, known, into, using }: Execution, run: Run): Relation {
  if (known !== undefined && !into) return run(known, markerValues(known, using, workspace));
  const computed = async (): Promise<string> => {
    const [{ type, text }] = await evaluate(workspace, oneRow(written), [undefined]);
    if (type.kind === "string" && text !== null) return text;
    return fail(`EXECUTE IMMEDIATE needs a string, not ${text === null ? "NULL" : typeName(type).toUpperCase()}.`);
  };
  if (into) {
    return assign(workspace, into, async () => {
      const text = known ?? (await computed());
      return parseWhole(text, query, markerValues(text, using, workspace), path => variableText(workspace, path));
    });
  }
  return workspace.command(async () => {
    const text = await computed();
    // The statements after this one have already taken the session's names and settings as they were.
    const [first, second, , fourth] = tokenize(text).map(token => token.key);
    const isTemporary = [second, fourth].some(key => /^(TEMP|TEMPORARY|GLOBAL)$/.test(key));
    if (/^(SET|RESET|USE|DECLARE|EXECUTE)$/.test(first) || isTemporary || (first === "DROP" && second === "VIEW"))
      fail(
        "To change the session, EXECUTE IMMEDIATE must have its text at once. Await a SET VAR of it, and name that.",
      );
    const result = run(text, markerValues(text, using, workspace));
    await workspace.commandOf(result)?.outcome();
    return result;
  });
}

export function runVariableStatement(workspace: Workspace, statement: VariableStatement, run: Run): Relation {
  switch (statement.kind) {
    case "declare": {
      const { names, replace, type, initial = literal(null) } = statement;
      return redefine(workspace, names, async before => {
        const taken = names.find((_, i) => before[i] && !replace);
        if (taken) fail("VARIABLE_ALREADY_EXISTS", `There is already a variable \`${taken}\`. Use DECLARE OR REPLACE.`);
        const [held] = await evaluate(workspace, oneRow(initial), [type]);
        return names.map(() => ({ ...held, initial }));
      });
    }
    case "set":
      return assign(workspace, statement.names, () => statement.query);
    case "drop":
      return redefine(workspace, [statement.name], async ([before]) =>
        before || statement.ifExists ? [] : noVariable("VARIABLE_NOT_FOUND", statement.name, workspace),
      );
    case "execute":
      return execute(workspace, statement, run);
  }
}
