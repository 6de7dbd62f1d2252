export { type Appender, NULL_ROW, UNDEFINED_ROW } from "./append-template.ts";
export { BlobSeal, blobLength, readBlob, scanBlob } from "./blob-file.ts";
export { BlockWriter, type Extent, readBlockPart, readFrames } from "./block-file.ts";
export { type ClassRegistry, isFakeDate, NO_CLASSES, setField } from "./classes.ts";
export * from "./column-frame.ts";
export * from "./columnar.ts";
export { copyText, type StringReader } from "./columns.ts";
export { CodeCache, compileTemplate, unrolled } from "./compile.ts";
export { copyRecord } from "./copy.ts";
export { Copier } from "./copy-template.ts";
export { checkFrames, decodeRecords, framesIn, openFrame } from "./decoder.ts";
export * from "./digits.ts";
export { encodeRecords, MAX_FRAME_ROWS, RecordEncoder, reshaped } from "./encoder.ts";
export * from "./flat-rows.ts";
export { DamagedBlockError, FRAME_FORMAT_VERSION, type Frame, frameRows, wholeFramesLength } from "./frame.ts";
export { isWideColumn, readerOf, shiftedReader } from "./frame-readers.ts";
export { MAX_HEAD_CHARACTERS } from "./key-batch.ts";
export { CACHED_WORDS, KEY_BATCH, KEY_LOOPS } from "./key-loops.ts";
export { FIRST_ORIGINAL, KeyTable } from "./key-table.ts";
export * as KEY_TAGS from "./key-tags.ts";
export {
  addFieldHash,
  chainHashes,
  FIRST_HASH,
  hashKey,
  hashNumber,
  hashPartition,
  hashString,
  hashText,
  hashValue,
  isBagOfFields,
  keysEqual,
  mixBits,
  partitionOfHash,
} from "./keys.ts";
export * from "./number-tree.ts";
export { compareKeys } from "./order.ts";
export { blankClass } from "./read-template.ts";
export * from "./row-template.ts";
export {
  addSerializer,
  isRegistered,
  registeredSerializers,
  removeSerializer,
  type Serializer,
  serialized,
  serializerNamed,
  serializerOf,
} from "./serializers.ts";
export { isInt, isPair, type Shape, union as unionOfShapes } from "./shape.ts";
export { ValueMap } from "./value-map.ts";
