import { StringDecoder } from "node:string_decoder";
import iconv from "iconv-lite";
import { HibanaError } from "#base";
import type { OutputFile } from "#storage";

export function encoderOf(encoding: string): (output: OutputFile) => OutputFile {
  if (iconv.encodingExists(encoding)) return output => encoded(output, encoding);
  throw new HibanaError(`Files cannot be written in the encoding "${encoding}". Use one such as "windows-1252".`);
}

/** Takes UTF-8, and writes it in another encoding. A character that the encoding lacks is an error. */
function encoded(output: OutputFile, encoding: string): OutputFile {
  const utf8 = new StringDecoder();
  const encoder = iconv.getEncoder(encoding);
  const isKept = (text: string): boolean =>
    iconv.decode(iconv.encode(text, encoding, { addBOM: false }), encoding, { stripBOM: false }) === text;
  // The library tells the byte order of UTF-16 only from a mark, and any Unicode encoding has every character.
  const hasEveryCharacter = /^utf/i.test(encoding);
  return {
    write(bytes) {
      const text = utf8.write(bytes as Buffer);
      const lost = hasEveryCharacter || isKept(text) ? undefined : [...text].find(character => !isKept(character));
      if (lost) throw new HibanaError(`The encoding ${encoding} has no "${lost}". Write UTF-8, or replace it first.`);
      return output.write(encoder.write(text));
    },
    close: () => output.close(),
    abort: () => output.abort(),
  };
}
