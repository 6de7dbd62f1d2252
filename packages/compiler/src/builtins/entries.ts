// `Object.fromEntries`. An object that is only picked at is never made: a field is looked for among the entries.
import type { Operand } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import type { Attempt } from "../values/attempt.ts";
import { expect, present } from "../values/conversions.ts";
import { forEachItem, itemAt, iterated } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { strictlyEqual } from "../values/operators.ts";
import { newHolder } from "../values/storage.ts";
import { ABSENT, primitive, type Site, scalar, type Value } from "../values/value.ts";
import { isFixed } from "./arrays.ts";
import type { BuiltIn } from "./definition.ts";

function forEachEntry(attempt: Attempt, site: Site, entries: Value, visit: (entry: Value, key: Value) => void): void {
  forEachItem(attempt, site, entries, given => {
    const entry = present(attempt, given);
    const key = present(attempt, itemAt(attempt, `${site} key`, entry, literal(0)));
    visit(entry, key.kind === "text" ? key : scalar(expect(attempt, key, "string")));
  });
}

const valueIn = (attempt: Attempt, site: Site, entry: Value): Value =>
  itemAt(attempt, `${site} value`, entry, literal(1));

function made(attempt: Attempt, site: Site, entries: Value): Operand {
  const { code } = attempt;
  const object = code.define("object", "reads", { op: "object", names: [] });
  forEachEntry(attempt, site, entries, (entry, key) => {
    const name = real(attempt, key);
    attempt.guard(code.binary(name, "!==", "__proto__"));
    code.store(object, name, real(attempt, valueIn(attempt, site, entry)));
  });
  return object;
}

export const fromEntries: BuiltIn = ({ attempt, site, args: [given = ABSENT] }) => {
  const entries = iterated(attempt, `${site} entries`, given);
  attempt.gains = true;
  if (attempt.decisions.has(site, "escapes") || !isFixed(attempt, entries))
    return { ...scalar(made(attempt, site, entries)), isOwn: true };
  forEachEntry(attempt, site, entries, entry => isFixed(attempt, entry) || attempt.revise([site], "escapes"));
  const field = (name: string): Value => {
    const found = newHolder(attempt, `${site} field ${name}`);
    found.write(ABSENT);
    forEachEntry(attempt, site, entries, (entry, key) =>
      attempt.code.if(strictlyEqual(attempt, site, key, primitive(name)), () =>
        found.write(valueIn(attempt, site, entry)),
      ),
    );
    return found.read();
  };
  return { kind: "parsed", site, field };
};
