// The intermediate form: structured statements over typed operands. Every operation names its result, so an operand
// is only a name or a literal, and the order of statements is the order of evaluation.

/** What an operand is known to hold. An `int` fits 32 bits and is not -0. An `object` is data, with no getter of note. */
export type Type =
  "int" | "number" | "boolean" | "string" | "array" | "object" | "set" | "map" | "date" | "regexp" | "any";

export type Primitive = string | number | boolean | null | undefined;

export interface Variable {
  kind: "variable";
  id: number;
  type: Type;
  /** Whether it is declared and then assigned, rather than defined once. */
  changes: boolean;
}

export interface Literal {
  kind: "literal";
  type: Type;
  value: Primitive;
}

/** An object or a function that is the same for every run. It is made only if the code turns out to use it. */
export interface Constant {
  kind: "constant";
  id: number;
  type: Type;
  make(): unknown;
  /** Memory of the procedure's own, so that a store to it matters only if something loads from it. */
  isScratch?: boolean;
  /** Any other constant may be memory that changes. */
  isFunction?: boolean;
}

/** A parameter of the procedure, or a part of one that stays as it is throughout a call. */
export interface Input {
  kind: "input";
  id: number;
  type: Type;
  part?: { of: Input; key: string | number };
}

export type Operand = Variable | Literal | Constant | Input;

export type BinaryOperator =
  | ("+" | "-" | "*" | "/" | "%" | "**" | "&" | "|" | "^" | "<<" | ">>" | ">>>")
  | ("===" | "!==" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" | "in");

export type UnaryOperator = "!" | "-" | "+" | "~";

export type Operation =
  /** The same value, under a narrower type or as a variable held it at that moment. */
  | { op: "copy" }
  | { op: "unary"; operator: UnaryOperator }
  | { op: "binary"; operator: BinaryOperator }
  /** Gives the value's `typeof` or, with `is`, whether it is that. */
  | { op: "typeof"; is?: string }
  /** `[test, ifTrue, ifFalse]` */
  | { op: "select" }
  /** `[object, key]` */
  | { op: "load" }
  /** `[object, key, value]` */
  | { op: "store" }
  /** `[function, ...arguments]` */
  | { op: "call" | "new" }
  /** `[object, ...arguments]` */
  | { op: "method"; name: string }
  | { op: "array" }
  /** An operand that has no name is spread. */
  | { op: "object"; names: (string | undefined)[] }
  /** `[key, value]`: an object with that one field. */
  | { op: "field" };

/**
 * `none`: the result follows from the operands, so a repeat can share it. `reads`: it looks at memory or makes an
 * object, and can be dropped if nothing uses it. `writes`: it must run.
 */
export type Effect = "none" | "reads" | "writes";

export interface Label {
  id: number;
}

export interface Definition {
  kind: "define";
  target: Variable;
  operation: Operation;
  operands: Operand[];
  effect: Effect;
}

/** Counts `index` from `from` up to `to`, which is read once. */
export interface Count {
  kind: "count";
  label: Label;
  index: Variable;
  from: Operand;
  to: Operand;
  body: Statement[];
}

export type Statement =
  | Definition
  | Count
  | { kind: "declare"; variables: Variable[] }
  | { kind: "assign"; target: Variable; value: Operand }
  | { kind: "if"; test: Operand; yes: Statement[]; no: Statement[] }
  | { kind: "block" | "loop"; label: Label; body: Statement[] }
  | { kind: "break"; label: Label }
  /** Unless the test holds, gives up on the record. `id` says which guard it was. */
  | { kind: "guard"; test: Operand; id: number }
  | { kind: "return"; value: Operand };

export interface Procedure {
  parameters: Input[];
  /** Declared before the body, so that `onFailure` sees them too. */
  variables: Variable[];
  body: Statement[];
  /** Runs in place of the rest of the body when a guard fails, with that guard's id in `failedGuard`. */
  onFailure: Statement[];
  failedGuard: Variable;
}
