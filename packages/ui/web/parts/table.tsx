import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../base/src/figures.ts";

export const PAGE_ROWS = 50;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Figures are set to the right, and prose may wrap. */
  kind?: "figure" | "prose";
  /** The key by which the server can sort. */
  sort?: string;
}

/** A column of amounts, in which nothing is a dash so that the rest stand out. */
export function amounts<Row>(title: string, value: (row: Row) => number, format = formatCount): Column<Row> {
  return { title, kind: "figure", cell: row => (value(row) ? format(value(row)) : <span class="faint">–</span>) };
}

interface GridProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  /** A key, with "-" before it for descending. */
  sort?: string;
  onSort?(sort: string): void;
  /** On a narrow screen it scrolls sideways. Other tables become a list there. */
  staysWide?: boolean;
}

export function Grid<Row>({ columns, rows, sort, onSort, staysWide }: GridProps<Row>): JSX.Element {
  const head = ({ title, kind, sort: key }: Column<Row>): JSX.Element => (
    <th
      key={title}
      class={kind}
      aria-sort={!key ? undefined : sort === key ? "ascending" : sort === `-${key}` ? "descending" : "none"}
    >
      {key ? (
        <button type="button" onClick={() => onSort?.(sort === `-${key}` ? key : `-${key}`)}>
          {title}
        </button>
      ) : (
        title
      )}
    </th>
  );
  return (
    <div class="scroll">
      <table class={staysWide ? undefined : "stacks"}>
        <thead>
          <tr>{columns.map(head)}</tr>
        </thead>
        <tbody>
          {rows.map(row => (
            <tr>
              {columns.map(({ title, kind, cell }) => (
                <td class={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager(props: { offset: number; total: number; onMove(offset: number): void }): JSX.Element | null {
  const { offset, total, onMove } = props;
  if (total <= PAGE_ROWS && offset === 0) return null;
  return (
    <div class="pager">
      {formatCount(offset + 1)}–{formatCount(Math.min(total, offset + PAGE_ROWS))} of {formatCount(total)}
      <button type="button" disabled={offset === 0} onClick={() => onMove(offset - PAGE_ROWS)}>
        Previous
      </button>
      <button type="button" disabled={offset + PAGE_ROWS >= total} onClick={() => onMove(offset + PAGE_ROWS)}>
        Next
      </button>
    </div>
  );
}

/** Shows rows that are all at hand, a page at a time. */
export function Table<Row>({ rows, empty, ...grid }: GridProps<Row> & { empty?: ComponentChildren }): JSX.Element {
  const [offset, setOffset] = useState(0);
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <>
      <Grid {...grid} rows={rows.slice(offset, offset + PAGE_ROWS)} />
      <Pager offset={offset} total={rows.length} onMove={setOffset} />
    </>
  );
}
