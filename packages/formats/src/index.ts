export { agreeOnColumns } from "./agree-on-columns.ts";
export { openPart } from "./open-part.ts";
export { readSplit } from "./read-split.ts";
export type { FileTask, PartWriter } from "./task.ts";
export { canSplitText } from "./text/utf8.ts";
export { toLine } from "./text/write-text.ts";
