// Boxes hold text that wraps, so only the browser knows their heights. A graph is therefore arranged twice: with guessed
// heights, which settles the boxes' width, and at once again with the heights that they have at that width.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Arrow, arrange } from "./graph-layout.ts";

/** In pixels. A graph of more than twice this height scrolls within it, below an overview. */
const PANE_HEIGHT = 560;
const GUESSED_HEIGHT = 130;

export interface GraphBox {
  key: string | number;
  /** Its tone, and `marked` if a finding is about it. */
  class: string;
  href?: string;
  /** A few characters that stand for it in the overview, which is sorted by them, and what they mean. */
  short: string;
  title: string;
  content: ComponentChildren;
}

interface GraphProps {
  /** Each after those that lead to it. */
  boxes: GraphBox[];
  arrows: Arrow[];
  /** The index of the box that a tall graph opens at. */
  opensAt: number;
}

/** Boxes and arrows, never wider than the page. */
export function Graph({ boxes, arrows, opensAt }: GraphProps): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setRoom(pane.current!.clientWidth);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, []);
  const [measured, setMeasured] = useState<number[]>([]);
  const heights = boxes.map((_, index) => measured[index] ?? GUESSED_HEIGHT);
  const { width, height, boxWidth, corners, edges } = useMemo(
    () => arrange(heights, arrows, room),
    [`${heights} ${arrows}`, room],
  );
  const isTall = height > 2 * PANE_HEIGHT;
  const inOrder = [...boxes.entries()].sort(([, a], [, b]) => a.short.localeCompare(b.short, "en", { numeric: true }));
  const scrollTo = (index: number): void =>
    pane.current!.scrollTo({ top: corners[index].y - (PANE_HEIGHT - heights[index]) / 2 });
  const roomAtOpening = useRef(0);
  useLayoutEffect(() => {
    const actual = Array.from(pane.current!.querySelectorAll("a"), box => box.offsetHeight);
    if (`${actual}` !== `${heights}`) return setMeasured(actual);
    if (roomAtOpening.current !== room) scrollTo(opensAt);
    roomAtOpening.current = room;
  });
  return (
    <>
      {isTall && (
        <nav class="overview" aria-label="Overview">
          {inOrder.map(([index, box]) => (
            <button key={box.key} type="button" class={box.class} title={box.title} onClick={() => scrollTo(index)}>
              {box.short}
            </button>
          ))}
        </nav>
      )}
      <div ref={pane} class="dag" style={{ maxHeight: isTall ? `${PANE_HEIGHT}px` : undefined }}>
        <div style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0,0 L8,4 L0,8 z" />
            </marker>
            {edges.map(edge => (
              <path key={edge} class="edge" d={edge} marker-end="url(#arrow)" />
            ))}
          </svg>
          {boxes.map((box, index) => {
            const { x, y } = corners[index];
            const style = { left: `${x}px`, top: `${y}px`, width: `${boxWidth}px` };
            return (
              <a key={box.key} class={`box ${box.class}`} href={box.href} style={style}>
                {box.content}
              </a>
            );
          })}
        </div>
      </div>
    </>
  );
}
