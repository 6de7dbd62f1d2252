import { isNumeric, literal } from "../ir/operands.ts";
import type { Attempt } from "./attempt.ts";
import { toText } from "./conversions.ts";
import { literalOf, primitive, type Scalar, scalar, type Value } from "./value.ts";

const MAX_PIECES = 32;

function withLiteralsJoined(values: Value[]): Value[] {
  const fewer: Value[] = [];
  for (const value of values) {
    const [last, next] = [literalOf(fewer.at(-1)), literalOf(value)];
    if (last && next) fewer[fewer.length - 1] = primitive(`${last.value}${next.value}`);
    else fewer.push(value);
  }
  return fewer;
}

/** The values as one string, as a template or `+` gives it. It remembers its pieces, for a sink that takes bytes. */
export function joined(attempt: Attempt, given: Value[]): Scalar {
  const values = withLiteralsJoined(given);
  const texts = values.map(value => toText(attempt, value));
  const whole = texts.slice(1).reduce((a, b) => attempt.code.binary(a, "+", b, "string"), texts[0] ?? literal(""));
  const pieces = values.flatMap((value, index): NonNullable<Scalar["pieces"]> => {
    if (value.kind === "scalar" && value.pieces) return value.pieces;
    if (value.kind === "text") return [value];
    return [value.kind === "scalar" && isNumeric(value.operand.type) ? value : scalar(texts[index])];
  });
  return whole.kind === "literal" || pieces.length > MAX_PIECES ? scalar(whole) : { ...scalar(whole), pieces };
}
