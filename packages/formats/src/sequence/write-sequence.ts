import { randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import { describeRecord, HibanaError } from "#base";
import type { SequenceOutput, WritableName } from "#plan";
import { DECLINED, type FlatBatch, type FlatColumn } from "#records";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../task.ts";
import { ByteBuilder, SYNC_BYTES, SYNC_ESCAPE, WRITABLES, type Writable } from "./writables.ts";

const BLOCK_BYTES = 2 ** 17;

/** The deflate algorithm, as in gzip, in the form that every Hadoop reads. */
const DEFLATE_CODEC = "org.apache.hadoop.io.compress.DefaultCodec";

function misfit(side: "key" | "value", value: unknown, writable?: Writable): HibanaError {
  const problem = writable
    ? `is no ${writable.className.split(".").at(-1)}, as this file's ${side}s are`
    : "is no Writable";
  return new HibanaError(
    `The ${side} ${describeRecord(value)} ${problem}. A SequenceFile holds one kind of string, number, boolean, ` +
      `Buffer or null on each side. Convert it, set ${side}Type, or use saveAsObjectFile.`,
  );
}

/** The first that holds the value, so a number is a double: the next one may have a fraction. */
function writableFor(side: "key" | "value", given: WritableName | undefined, value: unknown): Writable {
  const writable = given ? WRITABLES[given] : Object.values(WRITABLES).find(({ holds }) => holds(value));
  if (!writable) throw misfit(side, value);
  return writable;
}

function fits({ kind, indexes, ints, doubles }: FlatColumn, type: Writable, rows: number): boolean {
  if (indexes || kind === "boolean" || kind === "none") return false;
  if (kind === "string") return type === WRITABLES.text;
  return kind === "int" ? type.holds(ints[0]) : doubles.subarray(0, rows).every(type.holds);
}

function writeCell(out: ByteBuilder, type: Writable, { kind, ints, doubles, view }: FlatColumn, row: number): void {
  if (kind === "string") out.ascii(view, ints[row], ints[row + 1]);
  else type.write(out, (kind === "int" ? ints[row] : doubles[row]) as never);
}

export function sequenceWriter(options: SequenceOutput, output: OutputFile): RecordWriter {
  const compresses = options.compression === "gzip";
  const sync = randomBytes(SYNC_BYTES);
  const out = new ByteBuilder();
  const [keyLengths, keys, valueLengths, values] = Array.from({ length: 4 }, () => new ByteBuilder());
  let keyType: Writable | undefined;
  let valueType: Writable;
  let count = 0;

  function writeHeader(key: unknown, value: unknown): void {
    keyType = writableFor("key", options.keyType, key);
    valueType = writableFor("value", options.valueType, value);
    out.bytes(Buffer.from("SEQ\x06"));
    out.text(keyType.className);
    out.text(valueType.className);
    out.bytes(Buffer.of(Number(compresses), Number(compresses)));
    if (compresses) out.text(DEFLATE_CODEC);
    out.int(0);
    out.bytes(sync);
  }

  function writeSync(): void {
    out.int(SYNC_ESCAPE);
    out.bytes(sync);
  }

  /** A record begins with its own length and its key's. */
  function setLengths(start: number, keyEnd: number): void {
    out.view.setInt32(start, out.length - start - 8);
    out.view.setInt32(start + 4, keyEnd - start - 8);
  }

  function addRecord(key: never, value: never): void {
    const start = out.extend(8);
    keyType!.write(out, key);
    const keyEnd = out.length;
    valueType.write(out, value);
    setLengths(start, keyEnd);
  }

  function addRecords({ length, columns: [keyColumn, valueColumn] }: FlatBatch): void {
    for (let row = 0; row < length; row++) {
      const start = out.extend(8);
      writeCell(out, keyType!, keyColumn, row);
      const keyEnd = out.length;
      writeCell(out, valueType, valueColumn, row);
      setLengths(start, keyEnd);
    }
  }

  function addToBlock(type: Writable, value: never, data: ByteBuilder, lengths: ByteBuilder): void {
    const start = data.length;
    type.write(data, value);
    lengths.vint(data.length - start);
  }

  function flush(): void | Promise<void> {
    if (compresses && count > 0) {
      writeSync();
      out.vint(count);
      for (const section of [keyLengths, keys, valueLengths, values]) {
        const compressed = deflateSync(section.take());
        out.vint(compressed.length);
        out.bytes(compressed);
      }
      count = 0;
    }
    return output.write(out.take());
  }

  return {
    write(record) {
      if (!Array.isArray(record) || record.length !== 2) {
        throw new HibanaError(`saveAsSequenceFile needs [key, value] pairs, but got ${describeRecord(record)}.`);
      }
      const [key, value] = record as [never, never];
      if (!keyType) writeHeader(key, value);
      if (!keyType!.holds(key)) throw misfit("key", key, keyType);
      if (!valueType.holds(value)) throw misfit("value", value, valueType);
      if (compresses) {
        addToBlock(keyType!, key, keys, keyLengths);
        addToBlock(valueType, value, values, valueLengths);
        count++;
        if (keys.length + values.length + count >= BLOCK_BYTES) return flush();
      } else {
        if (out.length === 0) writeSync();
        addRecord(key, value);
        if (out.length >= BLOCK_BYTES) return flush();
      }
    },
    writeFlat(batch) {
      const { form, columns, length } = batch;
      if (compresses || !keyType || form !== "array" || columns.length !== 2) return DECLINED;
      if (!fits(columns[0], keyType, length) || !fits(columns[1], valueType, length)) return DECLINED;
      if (out.length === 0) writeSync();
      addRecords(batch);
      if (out.length >= BLOCK_BYTES) return flush();
    },
    finish() {
      if (!keyType) writeHeader(null, null);
      return flush();
    },
  };
}
