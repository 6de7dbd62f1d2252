import { toJavaScript } from "../src/backends/javascript.ts";
import { Builder } from "../src/ir/builder.ts";
import type { Input, Procedure, Statement } from "../src/ir/nodes.ts";
import { parameter, variable } from "../src/ir/operands.ts";
import { walk } from "../src/ir/walk.ts";

type Parameters = Record<"data" | "bound" | "sink" | "from" | "to", Input>;

/** With the parameters of a stage's loop. Where a guard fails, it returns that guard's id. */
export function procedureOf(build: (code: Builder, parameters: Parameters) => void): Procedure {
  const [data, bound, sink, from, to] = [parameter(), parameter(), parameter(), parameter("int"), parameter("int")];
  const failedGuard = variable("int", true);
  const code = new Builder();
  const { body } = code.nested(() => build(code, { data, bound, sink, from, to }));
  const onFailure: Statement[] = [{ kind: "return", value: failedGuard }];
  return { parameters: [data, bound, sink, from, to], variables: [], body, onFailure, failedGuard };
}

export const runnable = (procedure: Procedure) => toJavaScript<(...args: any[]) => any>("test", procedure);

/** A word for each statement, in order: its operator, its operation or its kind. */
export function outlineOf({ body }: Procedure) {
  const words: string[] = [];
  walk(body, each =>
    words.push(
      each.kind !== "define" ? each.kind : "operator" in each.operation ? each.operation.operator : each.operation.op,
    ),
  );
  return words.join(" ");
}
