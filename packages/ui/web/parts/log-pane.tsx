// A pane keeps the lines that it shows in a ref, apart from those that the server still has. So a line that is being
// read stays, even when the server has dropped it.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../format.ts";
import { hasSelectionIn } from "../reader.ts";

const LINES_AT_ONCE = 500;
/** A pane that is being read takes in this many more lines, and then waits for its reader. */
const MAX_ARRIVALS = 2000;

export interface PaneLine {
  /** Rises from line to line, and never changes. */
  key: number;
  time?: string;
  origin?: string;
  text: string;
  isWarning?: boolean;
}

function highlighted(text: string, pattern: RegExp | undefined): ComponentChildren {
  return pattern ? text.split(pattern).map((piece, index) => (index % 2 ? <mark>{piece}</mark> : piece)) : text;
}

const isAtEnd = (pane: Element): boolean => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 4;

/** The lines that contain `filter`, oldest first. It follows their end, unless the reader scrolls up or selects. */
export function LogPane({ lines, filter }: { lines: PaneLine[]; filter: string }): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const shown = useRef<PaneLine[]>([]);
  const [wanted, setWanted] = useState(LINES_AT_ONCE);
  const [, setJumps] = useState(0);
  const pattern = filter ? new RegExp(`(${filter.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : undefined;
  const matching = lines.filter(({ origin = "", text }) => !pattern || pattern.test(text) || pattern.test(origin));
  const follows = shown.current.length === 0 || (isAtEnd(pane.current!) && !hasSelectionIn(pane.current!));
  const newer = (): PaneLine[] => matching.filter(({ key }) => key > shown.current.at(-1)!.key);
  // The last line may have been unfinished.
  const refreshed = (line: PaneLine): PaneLine => matching.findLast(({ key }) => key === line.key) ?? line;
  shown.current = follows
    ? matching.slice(-wanted)
    : [...shown.current.with(-1, refreshed(shown.current.at(-1)!)), ...newer()].slice(0, wanted + MAX_ARRIVALS);
  const earlier = matching.filter(({ key }) => key < shown.current[0].key);
  const waiting = newer().length;
  useLayoutEffect(() => {
    if (follows) pane.current!.scrollTop = pane.current!.scrollHeight;
  });
  const showEarlier = (): void => {
    shown.current = [...earlier.slice(-LINES_AT_ONCE), ...shown.current];
    setWanted(wanted + LINES_AT_ONCE);
  };
  const goToEnd = (): void => {
    shown.current = [];
    setJumps(jumps => jumps + 1);
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div ref={pane} class="lines" role="log" aria-live="off" tabIndex={0}>
        {shown.current.map(({ key, time, origin, text, isWarning }) => (
          <div key={key} class="line">
            {time && <span class="faint">{time}</span>}
            {origin && <span class="faint origin">{highlighted(origin, pattern)}</span>}
            <span class={isWarning ? "message warn" : "message"}>{highlighted(text, pattern)}</span>
          </div>
        ))}
        {shown.current.length === 0 && <p class="empty">{filter ? "No line matches." : "Nothing."}</p>}
      </div>
      <div class="pager">
        {plural(matching.length, filter ? "matching line" : "line")}
        <button type="button" aria-disabled={earlier.length === 0} onClick={showEarlier}>
          Show earlier
        </button>
        <button type="button" onClick={goToEnd}>
          {waiting > 0 ? `Show ${plural(waiting, "newer line")}` : "Go to the end"}
        </button>
      </div>
    </>
  );
}
