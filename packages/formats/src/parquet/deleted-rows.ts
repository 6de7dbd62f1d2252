// Leaves out the rows that a Roaring bitmap names. The form is in github.com/RoaringBitmap/RoaringFormatSpec: numbers are
// grouped by their high 32 bits and then by their next 16, and each group is a list, a plain bitmap or a list of runs.

const COOKIE_WITH_RUNS = 12347;
const MAX_LISTED = 4096;
const GROUP_SIZE = 2 ** 16;
/** With runs, a bitmap of fewer groups than this has no table of offsets. */
const FEWEST_WITH_OFFSETS = 4;

type Visit = (index: number) => void;

/** Gives the offset at which the group ends. */
function visitGroup(bytes: Buffer, at: number, count: number, hasRuns: boolean, visit: Visit): number {
  if (hasRuns) {
    const end = at + 2 + 4 * bytes.readUInt16LE(at);
    for (let run = at + 2; run < end; run += 4) {
      const [first, more] = [bytes.readUInt16LE(run), bytes.readUInt16LE(run + 2)];
      for (let index = first; index <= first + more; index++) visit(index);
    }
    return end;
  }
  if (count <= MAX_LISTED) {
    for (let item = 0; item < count; item++) visit(bytes.readUInt16LE(at + 2 * item));
    return at + 2 * count;
  }
  for (let index = 0; index < GROUP_SIZE; index++) if (bytes[at + (index >> 3)] & (1 << (index & 7))) visit(index);
  return at + GROUP_SIZE / 8;
}

/** For a bitmap of 32 bits. Gives the offset at which it ends. */
function visitBucket(bytes: Buffer, start: number, visit: Visit): number {
  const mayRun = bytes.readUInt16LE(start) === COOKIE_WITH_RUNS;
  const groups = mayRun ? bytes.readUInt16LE(start + 2) + 1 : bytes.readUInt32LE(start + 4);
  const headers = start + 4 + (mayRun ? Math.ceil(groups / 8) : 4);
  let at = headers + 4 * groups * (mayRun && groups < FEWEST_WITH_OFFSETS ? 1 : 2);
  for (let group = 0; group < groups; group++) {
    const base = bytes.readUInt16LE(headers + 4 * group) * GROUP_SIZE;
    const count = bytes.readUInt16LE(headers + 4 * group + 2) + 1;
    const hasRuns = mayRun && (bytes[start + 4 + (group >> 3)] & (1 << (group & 7))) !== 0;
    at = visitGroup(bytes, at, count, hasRuns, index => visit(base + index));
  }
  return at;
}

/** The condition that keeps the other rows, among those from `firstRow` up to `endRow`. */
export function keptRowsSql(deletedRows: string, firstRow: number, endRow: number): string {
  const bytes = Buffer.from(deletedRows, "base64");
  const rows = endRow - firstRow;
  // DuckDB may test a row before it has checked the range, so each side has a spare byte for those beyond it.
  const mask = Buffer.alloc(Math.ceil(rows / 8) + 2);
  for (let buckets = bytes.readUInt32LE(0), at = 8; buckets > 0; buckets--) {
    const base = bytes.readUInt32LE(at) * 2 ** 32 - firstRow;
    at = visitBucket(bytes, at + 4, index => {
      const row = base + index;
      if (row >= 0 && row < rows) mask[Math.floor(row / 8) + 1] |= 0x80 >> (row % 8);
    });
  }
  const bit = `(least(greatest(file_row_number - ${firstRow}, -1), ${rows}) + 8)::INTEGER`;
  return `get_bit(from_base64('${mask.toString("base64")}')::BIT, ${bit}) = 0`;
}
