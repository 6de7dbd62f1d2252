export { locate } from "#storage";
export { fitToFolder } from "./append.ts";
export type { OptionSettings } from "./format.ts";
export { FILE_FORMATS } from "./format-table.ts";
export type * from "./options.ts";
export { outputFormatOf } from "./output-formats.ts";
export { saveStaged } from "./save.ts";
export { planSplits } from "./splits.ts";
export { type DescribedTable, describeTable } from "./tables.ts";
