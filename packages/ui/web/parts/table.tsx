// Tables that are refreshed every second. A `Grid` draws one page of rows, and holds them still while they are read.
// A `Table` is a `Grid` that sorts and pages its rows itself, where the list of tasks has the server do so.
import type { ComponentChildren, JSX } from "preact";
import { useContext, useRef } from "preact/hooks";
import { formatCount } from "../format.ts";
import { isInUse, useParameter } from "../reader.ts";
import { SectionName, slugOf } from "./basics.tsx";

export const PAGE_ROWS = 50;
/** A page that is being read takes in new rows, and lets none go, until it has this many. */
const MAX_HELD_ROWS = 500;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Figures are set to the right, and prose may wrap. */
  kind?: "figure" | "prose";
  /** What a `Table` sorts it by. */
  value?(row: Row): number | string;
  /** The key by which the server sorts it, for a `Grid`. */
  sort?: string;
}

/** A column of amounts, in which nothing is a dash so that the rest stand out. */
export function amounts<Row>(title: string, value: (row: Row) => number, format = formatCount): Column<Row> {
  const cell = (row: Row): ComponentChildren => (value(row) ? format(value(row)) : <span class="faint">–</span>);
  return { title, kind: "figure", value, cell };
}

export interface Paging {
  /** A key, with "-" before it for descending. */
  sort: string;
  offset: number;
  sortBy(sort: string): void;
  moveTo(offset: number): void;
}

/** The order and page of the section's table, which the address keeps. */
export function usePaging(usualSort = ""): Paging {
  const section = useContext(SectionName);
  const [sort, setSort] = useParameter(`${section}-sort`, usualSort);
  const [page, setPage] = useParameter(`${section}-page`, "1");
  const moveTo = (offset: number): void => setPage(String(offset / PAGE_ROWS + 1));
  const sortBy = (next: string): void => {
    setSort(next);
    moveTo(0);
  };
  return { sort, offset: /^[1-9]\d{0,6}$/.test(page) ? (Number(page) - 1) * PAGE_ROWS : 0, sortBy, moveTo };
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  /** What stays the same of a row while its figures change. */
  keyOf(row: Row): string | number;
}

interface GridProps<Row> extends TableProps<Row> {
  paging: Paging;
  /** Changes when `rows` are those of another page or order. */
  choice: string;
  total: number;
  /** The rows of every page, if they are at hand. */
  all?: Row[];
}

/** The rows that are shown, in their order and with their latest figures, and the new ones at either end. */
function withArrivals<Row>(shown: Row[], { rows, all = rows, keyOf }: GridProps<Row>): Row[] {
  const latest = new Map(all.map(row => [keyOf(row), row]));
  const known = new Set(shown.map(keyOf));
  const kept = shown.map(row => latest.get(keyOf(row)) ?? row);
  if (kept.length >= MAX_HELD_ROWS) return kept;
  const firstKnown = rows.findIndex(row => known.has(keyOf(row)));
  const before = firstKnown < 0 ? rows : rows.slice(0, firstKnown);
  return [...before, ...kept, ...rows.slice(before.length).filter(row => !known.has(keyOf(row)))];
}

function isScrolledInto(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top < 0 && bottom > 0;
}

function Head<Row>({
  column: { title, kind, sort: key },
  paging,
}: {
  column: Column<Row>;
  paging: Paging;
}): JSX.Element {
  if (!key) return <th class={kind}>{title}</th>;
  const order = paging.sort === key ? "ascending" : paging.sort === `-${key}` ? "descending" : "none";
  return (
    <th class={kind} aria-sort={order}>
      <button type="button" onClick={() => paging.sortBy(order === "descending" ? key : `-${key}`)}>
        {title}
      </button>
    </th>
  );
}

function Pager({ paging: { offset, moveTo }, total }: { paging: Paging; total: number }): JSX.Element | null {
  if (total <= PAGE_ROWS && offset === 0) return null;
  const pages = Math.ceil(total / PAGE_ROWS);
  // A button that is `disabled` would lose the focus.
  const step = (title: string, to: number): JSX.Element => {
    const exists = to >= 0 && to < total;
    return (
      <button type="button" aria-disabled={!exists} onClick={() => exists && moveTo(to)}>
        {title}
      </button>
    );
  };
  return (
    <div class="pager">
      {formatCount(Math.min(total, offset + 1))}–{formatCount(Math.min(total, offset + PAGE_ROWS))} of{" "}
      {formatCount(total)}
      {step("Previous", Math.min(offset, pages * PAGE_ROWS) - PAGE_ROWS)}
      {step("Next", offset + PAGE_ROWS)}
    </div>
  );
}

/** One page of rows. While the reader is in it, none of them leaves or changes its place. */
export function Grid<Row>(props: GridProps<Row>): JSX.Element {
  const { columns, keyOf, paging, choice, total, all } = props;
  const body = useRef<HTMLTableSectionElement>(null);
  const shown = useRef({ choice, rows: props.rows });
  // Without `all`, a row that has left the page goes stale, which scrolling alone does not justify.
  const isRead = body.current && (isInUse(body.current) || (all && isScrolledInto(body.current)));
  const rows = isRead && shown.current.choice === choice ? withArrivals(shown.current.rows, props) : props.rows;
  shown.current = { choice, rows };
  return (
    <>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {columns.map(column => (
                <Head key={column.title} column={column} paging={paging} />
              ))}
            </tr>
          </thead>
          <tbody ref={body}>
            {rows.map(row => (
              <tr key={keyOf(row)}>
                {columns.map(({ title, kind, cell }) => (
                  <td key={title} class={kind} data-title={title}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager paging={paging} total={total} />
    </>
  );
}

const compare = (a: number | string, b: number | string): number => (a < b ? -1 : Number(a > b));

/** Sorts and pages rows that are all at hand. */
export function Table<Row>({
  rows,
  keyOf,
  empty,
  ...props
}: TableProps<Row> & { empty?: ComponentChildren }): JSX.Element {
  const paging = usePaging();
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  const { sort, offset } = paging;
  const columns = props.columns.map(column => ({ ...column, sort: column.value && slugOf(column.title) }));
  const value = columns.find(column => column.sort === sort.replace(/^-/, ""))?.value;
  const sign = sort.startsWith("-") ? -1 : 1;
  const all = value ? rows.toSorted((a, b) => sign * compare(value(a), value(b))) : rows;
  return (
    <Grid
      columns={columns}
      rows={all.slice(offset, offset + PAGE_ROWS)}
      keyOf={keyOf}
      paging={paging}
      choice={`${sort} ${offset}`}
      total={all.length}
      all={all}
    />
  );
}
