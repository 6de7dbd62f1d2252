import { StringDecoder } from "node:string_decoder";
import iconv from "iconv-lite";
import { HibanaError } from "#base";
import type { OutputFile } from "#storage";

/** The library, like the web, takes these names for windows-1252. What reads the file may not. */
const NARROWER: [name: RegExp, text: RegExp][] = [
  [/^(us-?)?ascii$/i, /^\p{ASCII}*$/u],
  [/^(latin-?1|iso[-_]?8859[-_]?1)$/i, /^[\p{ASCII}\xa0-\xff]*$/u],
];

export function encoderOf(encoding: string): (output: OutputFile) => OutputFile {
  if (iconv.encodingExists(encoding)) return output => encoded(output, encoding);
  throw new HibanaError(`Files cannot be written in the encoding "${encoding}". Use one such as "windows-1252".`);
}

/** Takes UTF-8, and writes it in another encoding. A character that the encoding lacks is an error. */
function encoded(output: OutputFile, encoding: string): OutputFile {
  const utf8 = new StringDecoder();
  const encoder = iconv.getEncoder(encoding);
  const narrower = NARROWER.find(([name]) => name.test(encoding))?.[1];
  const isKept = (text: string): boolean =>
    narrower?.test(text) ??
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
