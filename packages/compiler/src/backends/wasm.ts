// Just enough of WebAssembly's binary format for a module of one function over one memory.

/** Instructions, nested as is convenient. */
export type Code = number | Code[];

function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...unsigned(value >>> 7)];
}

function signed(value: number): number[] {
  return value >= -0x40 && value < 0x40 ? [value & 0x7f] : [0x80 | (value & 0x7f), ...signed(value >> 7)];
}

const bytesOf = (code: Code): number[] => ([code] as unknown[]).flat(Infinity) as number[];
const counted = (items: Code[]): Code => [unsigned(items.length), items];
const sized = (code: Code): Code => counted(bytesOf(code));
const named = (name: string): Code => counted([...Buffer.from(name)]);

export const VALUE_TYPES = { i32: 0x7f, i64: 0x7e, v128: 0x7b } as const;

/** Makes an instruction that follows its operands. */
const after =
  (...opcode: Code[]) =>
  (...operands: Code[]): Code => [operands, opcode];
const vector = (opcode: number): ((...operands: Code[]) => Code) => after(0xfd, unsigned(opcode));
const memoryAccess =
  (...opcode: number[]) =>
  (offset: number, ...operands: Code[]): Code => [operands, opcode, 0, unsigned(offset)];

export const get = (local: number): Code => [0x20, unsigned(local)];
export const set = (local: number, value: Code): Code => [value, 0x21, unsigned(local)];

/** Runs `body`, and again for as long as `test` then holds. */
export const repeatWhile = (body: Code, test: Code): Code => [0x03, 0x40, body, test, 0x0d, 0, 0x0b];
export const ifElse = (test: Code, yes: Code, no: Code): Code => [test, 0x04, 0x40, yes, 0x05, no, 0x0b];
export const block = (body: Code): Code => [0x02, 0x40, body, 0x0b];
/** A break to it goes to its start. */
export const loop = (body: Code): Code => [0x03, 0x40, body, 0x0b];
/** To the construct that is this many out from the innermost. */
export const breakTo = (depth: number): Code => [0x0c, unsigned(depth)];

export const i32 = {
  of: (value: number): Code => [0x41, signed(value)],
  load: memoryAccess(0x28),
  store: memoryAccess(0x36),
  add: after(0x6a),
  shiftLeft: after(0x74),
  isLess: after(0x49),
  fromI64: after(0xa7),
};

export const i64 = {
  of: (value: number): Code => [0x42, signed(value)],
  subtract: after(0x7d),
  and: after(0x83),
  or: after(0x84),
  shiftLeft: after(0x86),
  trailingZeros: after(0x7a),
  ones: after(0x7b),
  fromI32: after(0xad),
};

export const v128 = {
  load: memoryAccess(0xfd, 0x00),
  /** One double into both lanes. */
  loadBoth: memoryAccess(0xfd, 0x0a),
  store: memoryAccess(0xfd, 0x0b),
  not: vector(0x4d),
  and: vector(0x4e),
  or: vector(0x50),
  /** `(ifSet, ifClear, mask)` */
  select: vector(0x52),
};

export const i8x16 = { splat: vector(0x0f), equal: vector(0x23), bitmask: vector(0x64) };

export const f64x2 = {
  equal: vector(0x47),
  unequal: vector(0x48),
  less: vector(0x49),
  greater: vector(0x4a),
  atMost: vector(0x4b),
  atLeast: vector(0x4c),
  abs: vector(0xec),
  negate: vector(0xed),
  sqrt: vector(0xef),
  add: vector(0xf0),
  subtract: vector(0xf1),
  multiply: vector(0xf2),
  divide: vector(0xf3),
};

export interface WasmFunction {
  /** The first locals. They and the result are 32-bit integers. */
  parameters: number;
  locals: (keyof typeof VALUE_TYPES)[];
  /** Leaves the result. */
  body: Code;
  memoryBytes: number;
}

const PAGE_BYTES = 2 ** 16;
const MAGIC = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { types: 1, functions: 3, memories: 5, exports: 7, code: 10 };

/** Node's types leave WebAssembly to those of the browser. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (
    module: object,
  ) => { exports: { run: (...args: number[]) => number; memory: { buffer: ArrayBuffer } } };
};

export function instantiate(kernel: WasmFunction): { run(...args: number[]): number; memory: ArrayBuffer } {
  const section = (name: keyof typeof SECTIONS, ...items: Code[]): Code => [SECTIONS[name], sized(counted(items))];
  const pages = unsigned(Math.ceil(kernel.memoryBytes / PAGE_BYTES));
  const locals = counted(kernel.locals.map(type => [1, VALUE_TYPES[type]]));
  const bytes = bytesOf([
    MAGIC,
    section("types", [0x60, counted(new Array(kernel.parameters).fill(VALUE_TYPES.i32)), counted([VALUE_TYPES.i32])]),
    section("functions", 0),
    section("memories", [1, pages, pages]),
    section("exports", [named("run"), 0, 0], [named("memory"), 2, 0]),
    section("code", sized([locals, kernel.body, 0x0b])),
  ]);
  const { run, memory } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports;
  return { run, memory: memory.buffer };
}
