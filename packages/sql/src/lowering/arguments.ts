// Arguments that are given by name.
import { fail, sameName, suggest } from "#schema";
import type { Expression } from "../model/expression.ts";

/** The arguments in the order of the parameters. One that was skipped takes what `fallback` gives for its place. */
export function inOrder(
  name: string,
  args: Expression[],
  parameters: string[],
  fallback: (index: number) => Expression | undefined,
): Expression[] {
  const firstNamed = args.findIndex(arg => arg.kind === "named");
  if (firstNamed < 0) return args;
  const ordered: (Expression | undefined)[] = args.slice(0, firstNamed);
  for (const arg of args.slice(firstNamed)) {
    if (arg.kind !== "named")
      fail("UNEXPECTED_POSITIONAL_ARGUMENT", `After a named argument of ${name}, the rest must be named too.`, arg.at);
    const index = parameters.findIndex(parameter => sameName(parameter, arg.name));
    if (index < 0)
      fail(
        "UNRECOGNIZED_PARAMETER_NAME",
        `${name} has no parameter \`${arg.name}\`.${suggest(arg.name, parameters)}`,
        arg.at,
      );
    if (ordered[index])
      fail(
        "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
        `The parameter \`${arg.name}\` of ${name} is given twice.`,
        arg.at,
      );
    ordered[index] = arg.value;
  }
  return Array.from(ordered, (arg, index) => arg ?? fallback(index) ?? missingArgument(name, parameters[index]));
}

const missingArgument = (name: string, parameter: string): never =>
  fail("REQUIRED_PARAMETER_NOT_FOUND", `${name} needs a value for its parameter \`${parameter}\`.`);
