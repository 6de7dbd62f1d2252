// From the text of a statement to the relation of its result.

import type { Relation } from "../model/relation.ts";
import type { Cursor, Parameters } from "../parser/cursor.ts";
import { deltaStatement } from "../parser/delta-statements.ts";
import { functionStatement } from "../parser/function-statements.ts";
import { query } from "../parser/queries.ts";
import { sessionStatement } from "../parser/session-statements.ts";
import { showStatement } from "../parser/show-statements.ts";
import { parseWhole } from "../parser/statements.ts";
import { tableStatement } from "../parser/table-statements.ts";
import { variableStatement } from "../parser/variable-statements.ts";
import { runDeltaStatement } from "./delta-statements.ts";
import { runFunctionStatement } from "./function-statements.ts";
import { withSettingsFilledIn } from "./runtime-config.ts";
import { runSessionStatement } from "./session-statements.ts";
import { runShowStatement } from "./show-statements.ts";
import { runTableStatement } from "./table-statements.ts";
import { runVariableStatement, variableText } from "./variable-statements.ts";
import type { Workspace } from "./workspace.ts";

type Family = (cursor: Cursor) => ((workspace: Workspace) => Relation) | undefined;

/**
 * `parse` gives nothing for a statement of another family, however far it has read. `run` changes the session at once,
 * and puts whatever must wait, as for a file, in `workspace.command`. With `sql` it can run another statement.
 */
function family<Statement>(
  parse: (cursor: Cursor) => Statement | undefined,
  run: (workspace: Workspace, statement: Statement, sql: (text: string, values?: Parameters) => Relation) => Relation,
): Family {
  return cursor => {
    const statement = parse(cursor);
    if (statement === undefined) return undefined;
    return workspace => run(workspace, statement, (text, values) => runStatement(workspace, text, values));
  };
}

/** The first that knows a statement gets it, so `DESCRIBE HISTORY t` must stand above `DESCRIBE t`. */
const FAMILIES: Family[] = [
  family(deltaStatement, runDeltaStatement),
  family(variableStatement, runVariableStatement),
  family(functionStatement, runFunctionStatement),
  // Those that take whatever begins with their first word come last.
  family(tableStatement, runTableStatement),
  family(showStatement, runShowStatement),
  family(sessionStatement, runSessionStatement),
  family(query, (workspace, relation) => workspace.scoped(relation)),
];

export function runStatement(workspace: Workspace, text: string, parameters?: Parameters): Relation {
  const read = (cursor: Cursor): ReturnType<Family> => {
    for (const parse of FAMILIES) {
      const run = parse(cursor);
      if (run) return run;
      cursor.restart();
    }
  };
  return parseWhole(withSettingsFilledIn(text, workspace), read, parameters, path => variableText(workspace, path))!(
    workspace,
  );
}
