// DuckDB reads only local files. For one that is elsewhere it gets a sparse copy, with the footer and the column chunks
// that the query needs at their own offsets, and holes for the rest.
import fs from "node:fs";
import type { ColumnMetaData } from "hyparquet";
import { chunksOf, type InputFile, limiter, mapConcurrently } from "#storage";
import { type Footer, MAGIC, type Span, spanOf } from "./footer.ts";

/** Bytes between two chunks are fetched too, to save a request, while they add no more than this share. */
const MOST_WASTE = 0.25;

/** A gap that takes longer to fetch than a request takes to answer. */
const LARGEST_GAP_BYTES = 2 ** 20;

/** Old versions of parquet-mr leave a dictionary's header out of the size of its chunk. */
const OVERHANG_BYTES = 100;

/**
 * A Bloom filter of one block that may hold any value: its Thrift header, and then only ones. DuckDB looks up Bloom
 * filters even in the row groups that it goes on to skip, and to fetch each would take a request.
 */
const FULL_BLOOM_FILTER = Buffer.from(`1540${"1c1c0000".repeat(3)}00${"ff".repeat(32)}`, "hex");

/** Over all the files that a task copies at once. */
const limited = limiter(24);

/** Joins spans across their smallest gaps. */
function joined(spans: Span[]): Span[] {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  const gaps = sorted.slice(1).map((span, index) => ({ span, bytes: Math.max(0, span.start - sorted[index].end) }));
  let allowance = MOST_WASTE * sorted.reduce((sum, { start, end }) => sum + end - start, 0);
  const joinsPrevious = new Set<Span>();
  for (const { span, bytes } of gaps.sort((a, b) => a.bytes - b.bytes)) {
    if (bytes > Math.min(allowance, LARGEST_GAP_BYTES)) break;
    allowance -= bytes;
    joinsPrevious.add(span);
  }
  const requests: Span[] = [];
  for (const span of sorted) {
    if (joinsPrevious.has(span)) requests.at(-1)!.end = Math.max(requests.at(-1)!.end, span.end);
    else requests.push({ ...span });
  }
  return requests;
}

function writeAt(fd: number, position: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, position + done);
}

async function fetchInto(fd: number, input: InputFile, { start, end }: Span): Promise<void> {
  let position = start;
  for await (const bytes of chunksOf(input.range(start, end))) {
    writeAt(fd, position, bytes);
    position += bytes.length;
  }
}

export async function copyChunks(
  input: InputFile,
  size: number,
  { tail, groups }: Footer,
  chunks: ColumnMetaData[],
  copy: string,
): Promise<void> {
  const tailStart = size - tail.length;
  const spans = chunks.map(spanOf).map(({ start, end }) => ({ start, end: Math.min(end + OVERHANG_BYTES, tailStart) }));
  const fd = fs.openSync(copy, "w");
  try {
    writeAt(fd, 0, Buffer.from(MAGIC));
    writeAt(fd, tailStart, tail);
    await mapConcurrently(joined(spans.filter(({ start, end }) => start < end)), span =>
      limited(() => fetchInto(fd, input, span)),
    );
    // Last, so that none is left with a real header and a hole for its bits, which would say that it holds nothing.
    for (const { bloom_filter_offset: offset } of groups.flatMap(group => group.chunks)) {
      if (offset && offset < tailStart) writeAt(fd, Number(offset), FULL_BLOOM_FILTER);
    }
  } finally {
    fs.closeSync(fd);
  }
}
