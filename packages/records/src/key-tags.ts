// The byte that begins each part of a key.

export const INT = 1;
export const DOUBLE = 2;
export const BIGINT = 3;
export const DATE = 4;
export const NULL = 5;
export const UNDEFINED = 6;
export const FALSE = 7;
export const TRUE = 8;
export const ARRAY = 9;
export const ARRAY_END = 10;
export const LATIN1 = 11;
export const UTF16 = 12;
export const OPAQUE = 13;
/** These have a layout's id or a length in their lower bits. */
export const OBJECT = 0x20;
export const SHORT_UTF16 = 0x40;
export const SHORT_LATIN1 = 0x80;
