import type { FileSource, ListedFile, TextDecoding } from "#plan";
import { codecOf } from "./compression.ts";

/** Whether a line end can be found, and the line decoded, from the middle of a file. */
const hasAsciiLineEnds = ({ encoding }: TextDecoding): boolean => !/^(utf-16|iso-2022)/.test(encoding);

/** Whether every byte below 128 is that ASCII character, and never a part of another. */
const keepsAscii = ({ encoding }: TextDecoding): boolean =>
  /^(utf-8|windows-|iso-8859-|koi8-|macintosh)/.test(encoding);

/** Whether a range of the file can be read without what comes before it. */
export function canSplit(source: FileSource, file: ListedFile): boolean {
  if (source.format === "parquet" || source.format === "sequence") return true;
  if (codecOf(file.path) || ("decoding" in source && source.decoding.lineSep)) return false;
  switch (source.format) {
    case "wholeText":
    case "binary":
      return false;
    case "binaryRecords":
    case "object":
      return true;
    case "text":
      return hasAsciiLineEnds(source.decoding);
    case "json":
      return !source.multiLine && hasAsciiLineEnds(source.decoding);
    case "csv": {
      const marks = Object.values(source.dialect).join("");
      return !source.multiLine && !source.skipFooter && keepsAscii(source.decoding) && /^\p{ASCII}*$/u.test(marks);
    }
  }
}
