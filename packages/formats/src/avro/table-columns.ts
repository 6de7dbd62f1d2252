// What the driver needs of Avro.

import type { ListedFile } from "#plan";
import type { Field } from "#schema";
import type { InputFile } from "#storage";
import { checkNames } from "../query/check-names.ts";
import { awaiting } from "../reading.ts";
import { readHeader } from "./container.ts";
import { rowTypeOf } from "./file-schema.ts";

export async function avroColumnsOf(input: InputFile, file: ListedFile): Promise<Field[]> {
  const { fields } = rowTypeOf(await awaiting(readHeader(input, file)), file.path).type;
  checkNames(fields);
  return fields;
}
