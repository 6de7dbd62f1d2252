export { locate } from "#storage";
export { fitToFolder } from "./append.ts";
export type * from "./options.ts";
export { outputFormatOf } from "./output-formats.ts";
export { saveStaged } from "./save.ts";
export { planSplits } from "./splits.ts";
export { type DescribedTable, describeTable, type TableFormat } from "./tables.ts";
