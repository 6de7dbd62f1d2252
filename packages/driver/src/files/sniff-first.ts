import { type GivenCsv, givenDialect, type SniffedCsv, sniffCsv } from "#formats";
import type { ListedFile, TextDecoding } from "#plan";
import type { Application } from "../application/application.ts";
import { DriverFiles } from "./driver-files.ts";

/** The first file that has a row speaks for all. */
export async function sniffFirst(
  application: Application,
  files: ListedFile[],
  decoding: TextDecoding,
  given: GivenCsv,
): Promise<SniffedCsv> {
  for (const file of files.filter(({ size }) => size > 0)) {
    const input = (await DriverFiles.of(application).fileSystemOf(file.path)).open(file);
    const sniffed = await sniffCsv(input, file, decoding, given).finally(input.close);
    if (sniffed.firstRow) return sniffed;
  }
  return { dialect: givenDialect(given), skipRows: given.skipRows ?? 0, figureColumns: [] };
}
