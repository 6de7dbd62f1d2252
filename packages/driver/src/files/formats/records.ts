// The formats that only RDDs have.

import type { WritableName } from "#plan";
import { gzipOrNone } from "../check-options.ts";
import type { FileFormat, Saving } from "../format.ts";
import type { SaveOptions, SequenceSaveOptions } from "../options.ts";

const WRITABLE_NAMES: WritableName[] = ["text", "int", "long", "float", "double", "boolean", "bytes", "null"];

const saveSequence: Saving<SequenceSaveOptions> = {
  options: ["keyType", "valueType"],
  output: options => ({
    format: "sequence",
    compression: gzipOrNone(options),
    keyType: options.choice("keyType", WRITABLE_NAMES),
    valueType: options.choice("valueType", WRITABLE_NAMES),
  }),
};

const saveObjects: Saving<SaveOptions> = {
  options: [],
  output: options => ({ format: "object", compression: gzipOrNone(options) }),
};

export const SEQUENCE: FileFormat = { save: saveSequence };
export const OBJECT: FileFormat = { save: saveObjects };
