// What the operators give, for working out at compile time what needs no record.
import type { BinaryOperator, Primitive, Type, UnaryOperator } from "./nodes.ts";

type Meaning = [type: Type, apply: (a: number, b: number) => Primitive];

export const BINARY: Record<BinaryOperator, Meaning> = {
  "+": ["number", (a, b) => a + b],
  "-": ["number", (a, b) => a - b],
  "*": ["number", (a, b) => a * b],
  "/": ["number", (a, b) => a / b],
  "%": ["number", (a, b) => a % b],
  "**": ["number", (a, b) => a ** b],
  "&": ["int", (a, b) => a & b],
  "|": ["int", (a, b) => a | b],
  "^": ["int", (a, b) => a ^ b],
  "<<": ["int", (a, b) => a << b],
  ">>": ["int", (a, b) => a >> b],
  ">>>": ["number", (a, b) => a >>> b],
  "===": ["boolean", (a, b) => a === b],
  "!==": ["boolean", (a, b) => a !== b],
  // biome-ignore lint/suspicious/noDoubleEquals: this is that operator's meaning
  "==": ["boolean", (a, b) => a == b],
  // biome-ignore lint/suspicious/noDoubleEquals: likewise
  "!=": ["boolean", (a, b) => a != b],
  "<": ["boolean", (a, b) => a < b],
  "<=": ["boolean", (a, b) => a <= b],
  ">": ["boolean", (a, b) => a > b],
  ">=": ["boolean", (a, b) => a >= b],
  "&&": ["boolean", (a, b) => a && b],
  "||": ["boolean", (a, b) => a || b],
  in: ["boolean", (a, b) => a in Object(b)],
};

export const UNARY: Record<UnaryOperator, Meaning> = {
  "!": ["boolean", a => !a],
  "-": ["number", a => -a],
  "+": ["number", a => +a],
  "~": ["int", a => ~a],
};
