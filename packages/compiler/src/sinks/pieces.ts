// A string that the user's code joins is written to its column piece by piece, and so never made.
import { copyText, MAX_NUMBER_CHARACTERS, writeNumber } from "#records";
import type { Operand } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import { isLatin1 } from "../support/text.ts";
import type { Attempt } from "../values/attempt.ts";
import { rangeOf } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { sizeOf } from "../values/operators.ts";
import { literalOf, type Scalar, type Text } from "../values/value.ts";

type Piece = Text | Scalar;

/** Up to this long, a literal is written as constant words. */
const MAX_INLINE_WORDING = 32;

function maxSizeOf(attempt: Attempt, piece: Piece): Operand {
  if (piece.kind === "text") return sizeOf(attempt, piece);
  if (piece.operand.type !== "string") return literal(MAX_NUMBER_CHARACTERS);
  const wording = literalOf(piece)?.value as string | undefined;
  return wording === undefined ? attempt.code.load("int", piece.operand, "length") : literal(wording.length);
}

/** Adds one string to a `StringColumn`, and gives its length. */
export function addPieces(attempt: Attempt, column: Operand, pieces: Piece[]): Operand {
  const { code } = attempt;
  const sizes = pieces.map(piece => maxSizeOf(attempt, piece));
  const room = sizes.reduce((sum, size) => code.plus(sum, size));
  const view = code.method("any", "writes", column, "viewWithRoom", room);
  const ends = code.load("any", column, "ends");
  const start = code.load("int", ends, "last");
  const areLatin1: Operand[] = [];
  let at = start;
  for (const [index, piece] of pieces.entries()) {
    if (piece.kind === "scalar" && piece.operand.type !== "string") {
      at = code.call("int", "writes", writeNumber, view, at, piece.operand);
      continue;
    }
    const wording = literalOf(piece)?.value as string | undefined;
    if (piece.kind === "text") code.call("any", "writes", copyText, view, at, ...rangeOf(attempt, piece));
    else if (wording !== undefined && wording.length <= MAX_INLINE_WORDING && isLatin1(wording)) {
      const bytes = Buffer.from(`${wording}   `, "latin1");
      for (let i = 0; i < wording.length; i += 4)
        code.method("any", "writes", view, "setInt32", code.plus(at, i), bytes.readInt32LE(i), true);
    } else areLatin1.push(code.method("boolean", "writes", column, "writePiece", at, piece.operand));
    at = code.plus(at, sizes[index]);
  }
  const size = code.declare("int", code.minus(at, start));
  const pushJoined = (): Operand =>
    code.method("int", "writes", column, "pushJoined", ...pieces.map(piece => real(attempt, piece)));
  code.if(
    code.all(literal(true), ...areLatin1),
    () => void code.method("any", "writes", ends, "add", code.now(size)),
    () => code.assign(size, pushJoined()),
  );
  return code.now(size);
}
