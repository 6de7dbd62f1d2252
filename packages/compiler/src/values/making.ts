// Putting values together, for whatever needs the real thing.
import { blankClass } from "#records";
import type { Operand } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import type { Attempt } from "./attempt.ts";
import { type Aggregate, type Fields, NULL, PRESENT, read, type Value } from "./value.ts";

type Make = (attempt: Attempt, value: Value) => Operand;

function instance({ code }: Attempt, { prototype, names }: Fields, values: Operand[]): Operand {
  const maker = code.call("any", "none", blankClass, prototype!.operand);
  const made = code.define("any", "reads", { op: "new" }, maker);
  for (const [index, name] of names.entries()) code.store(made, name, values[index]);
  return made;
}

/** A new object with the contents that an unmade one has now. `make` gives each of those. */
export function assemble(attempt: Attempt, value: Aggregate, make: Make = real): Operand {
  const { code } = attempt;
  if (value.kind === "fields") {
    if (value.openIn) attempt.refuse("hands on `this` before its constructor has ended");
    if (value.privates) attempt.refuse("keeps or hands on an instance that has private members", "private");
    const values = value.cells.map(cell => make(attempt, read(cell)));
    if (value.prototype) return instance(attempt, value, values);
    return code.define("object", "reads", { op: "object", names: value.names }, ...values);
  }
  if (value.kind === "tuple" && !value.length) {
    return code.define("array", "reads", { op: "array" }, ...value.cells.map(cell => make(attempt, read(cell))));
  }
  const array = code.define("array", "reads", { op: "array" });
  const push = (item: Value): void => void code.method("any", "writes", array, "push", make(attempt, item));
  if (value.kind === "list") code.count(0, value.length(), index => push(value.at(index)));
  else value.cells.forEach((cell, i) => void code.if(code.binary(i, "<", value.length!), () => push(read(cell))));
  return array;
}

function makeWith(attempt: Attempt, value: Value, ofAggregate: (value: Aggregate) => Operand): Operand {
  const { code } = attempt;
  switch (value.kind) {
    case "scalar":
      return value.operand;
    case "known":
      // From here on it is like any other object, whose reading nothing notes.
      if (typeof value.example !== "function") attempt.willRead(value);
      return value.isShared ? attempt.refuse("keeps a regular expression") : value.operand;
    case "text":
      return code.method("string", "none", value.source, "slice", value.start, value.end);
    case "maybe": {
      const result = code.declare("any", code.select(code.binary(value.state, "===", NULL), null, literal(undefined)));
      code.if(code.binary(value.state, "===", PRESENT), () =>
        code.assign(result, makeWith(attempt, value.value, ofAggregate)),
      );
      return code.now(result);
    }
    case "callable":
      return attempt.refuse("uses a function as a value");
    case "parsed":
      return attempt.revise([value.site], "escapes");
    case "sequence":
      return attempt.refuse("keeps an iterator");
    default:
      return ofAggregate(value);
  }
}

/** The value itself. An object is made where the user's code makes it, so that it has one identity. */
export function real(attempt: Attempt, value: Value): Operand {
  return makeWith(attempt, value, aggregate => {
    if (aggregate.made) return aggregate.made;
    attempt.decisions.note(aggregate.sites, "escapes");
    if (!attempt.decisions.areNew) attempt.refuse("needs an object whole that cannot be made");
    // This attempt's code will be dropped. Going on finds what else escapes.
    return assemble(attempt, aggregate);
  });
}

/** An equal value, for what only looks at it or copies it. */
export function snapshot(attempt: Attempt, value: Value): Operand {
  return makeWith(attempt, value, aggregate => aggregate.made ?? assemble(attempt, aggregate, snapshot));
}
