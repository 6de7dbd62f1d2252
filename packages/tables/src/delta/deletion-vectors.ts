// Finds the bitmap of the rows that have been deleted from a file without rewriting it.

import { crc32 } from "node:zlib";
import { HibanaError } from "#base";
import { ANY_VERSION } from "#plan";
import { childOf, type FileSystem, readWhole } from "#storage";
import { type DeletionVector, pathOfUri } from "./actions.ts";

const Z85_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
const UUID_DIGITS = 20;
const PORTABLE_BITMAP = 1681511377;
const WORD_BYTES = 4;

function fromZ85(text: string): Buffer {
  const groups = text.match(/.{5}/gs) ?? [];
  const bytes = Buffer.alloc(groups.length * WORD_BYTES);
  for (const [index, group] of groups.entries()) {
    const word = [...group].reduce((sum, digit) => sum * Z85_DIGITS.length + Z85_DIGITS.indexOf(digit), 0);
    bytes.writeUInt32BE(word >>> 0, index * WORD_BYTES);
  }
  return bytes;
}

/** An inline vector has none. */
export function vectorPath(root: string, { storageType, pathOrInlineDv: text }: DeletionVector): string | undefined {
  if (storageType !== "u") return storageType === "i" ? undefined : pathOfUri(root, text);
  const hex = fromZ85(text.slice(-UUID_DIGITS)).toString("hex");
  const name = `deletion_vector_${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")}.bin`;
  const prefix = text.slice(0, -UUID_DIGITS);
  return childOf(prefix ? childOf(root, prefix) : root, name);
}

/** Gives a Roaring bitmap of 64 bits, in its portable form. */
export async function readDeletionVector(
  root: string,
  vector: DeletionVector,
  fileSystemOf: (path: string) => Promise<FileSystem>,
): Promise<Buffer> {
  const { offset = 0, sizeInBytes } = vector;
  const path = vectorPath(root, vector);
  let data: Buffer;
  let isWhole = true;
  if (path) {
    const end = offset + sizeInBytes + 2 * WORD_BYTES;
    const framed = await readWhole(await fileSystemOf(path), { path, size: end, version: ANY_VERSION }, offset, end);
    data = framed.subarray(WORD_BYTES, -WORD_BYTES);
    isWhole = framed.readUInt32BE(0) === sizeInBytes && framed.readUInt32BE(WORD_BYTES + sizeInBytes) === crc32(data);
  } else data = fromZ85(vector.pathOrInlineDv).subarray(0, sizeInBytes);
  if (isWhole && data.length > WORD_BYTES && data.readUInt32LE(0) === PORTABLE_BITMAP) return data.subarray(WORD_BYTES);
  throw new HibanaError(
    `A deletion vector in ${path ?? `the log of ${root}`} is damaged, or of an unknown form. Restore it from a copy.`,
  );
}
