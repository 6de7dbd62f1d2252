import { Graph, layout } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { StageOperator, StageOutline } from "#plan";
import { formatCount, formatDuration, plural } from "../../../base/src/figures.ts";
import type { JobView, StageSummary } from "../../src/views/shapes.ts";
import { Badge, Meter, Site, toneOf } from "./basics.tsx";

// In pixels. The style sheet gives the parts of a box these heights.
const BOX_WIDTH = 256;
const HEAD_HEIGHT = 78;
const ROW_HEIGHT = 26;

const MAX_BOXES = 60;
const MAX_ROWS = 9;

interface Box {
  outline: StageOutline;
  /** A skipped stage has none. */
  stage?: StageSummary;
}

interface Point {
  x: number;
  y: number;
}

/** The line for operators that are left out takes a row too. */
function rowsOf({ outline: { operators, omittedOperators } }: Box): { shown: StageOperator[]; omitted: number } {
  const shown = operators.length > MAX_ROWS ? operators.slice(1 - MAX_ROWS) : operators;
  return { shown, omitted: omittedOperators + operators.length - shown.length };
}

/** An action such as `top` has an operator of its own already. */
function showsAction({ outline, stage }: Box): boolean {
  const last = outline.operators.at(-1)!;
  return outline.writes === undefined && !(last.label === stage?.label && last.callSite === stage.callSite);
}

const heightOf = (box: Box): number =>
  HEAD_HEIGHT + ROW_HEIGHT * (Math.min(box.outline.operators.length, MAX_ROWS) + Number(showsAction(box)));

/** A smooth line through the points, which at each runs the way that the graph does. */
function curve([first, ...rest]: Point[], downwards: boolean): string {
  const steps = rest.map((to, index) => {
    const from = rest[index - 1] ?? first;
    const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
    return `C${downwards ? `${from.x},${y} ${to.x},${y}` : `${x},${from.y} ${x},${to.y}`} ${to.x},${to.y}`;
  });
  return `M${first.x},${first.y} ${steps.join(" ")}`;
}

function arrange(
  boxes: Box[],
  downwards: boolean,
): { width: number; height: number; corners: Point[]; edges: string[] } {
  const graph = new Graph();
  graph.setGraph({
    ...(downwards ? { rankdir: "TB", align: "UL" } : { rankdir: "LR" }),
    ranksep: 48,
    nodesep: 20,
    marginx: 18,
    marginy: 18,
  });
  for (const [index, box] of boxes.entries()) graph.setNode(`${index}`, { width: BOX_WIDTH, height: heightOf(box) });
  for (const [from, { outline }] of boxes.entries()) {
    for (const [to, reader] of boxes.entries()) {
      if (reader.outline.reads.includes(outline.writes!)) graph.setEdge(`${from}`, `${to}`, {});
    }
  }
  layout(graph);
  /** `across` and `down` go from -1 to 1. */
  const pointOn = (id: string, across: number, down: number): Point => {
    const { x, y, width, height } = graph.node(id);
    return { x: x + (across * width) / 2, y: y + (down * height) / 2 };
  };
  const port = (id: string, sign: number): Point => (downwards ? pointOn(id, 0, sign) : pointOn(id, sign, 0));
  return {
    ...graph.graph(),
    corners: boxes.map((_, index) => pointOn(`${index}`, -1, -1)),
    // Between neighbours dagre gives three points. A longer edge has more, which lead it around the boxes between.
    edges: graph
      .edges()
      .map(edge => curve([port(edge.v, 1), ...graph.edge(edge).points.slice(2, -2), port(edge.w, -1)], downwards)),
  };
}

export function Operator({ operator }: { operator: StageOperator }): JSX.Element {
  const { label, name, callSite, persisted, role } = operator;
  const mark = role === "from-cache" ? "cached" : "caches";
  return (
    <li
      class={role}
      title={role === "bypassed" ? "Not run: what follows it is cached" : `${name ?? label} ${callSite ?? ""}`}
    >
      <span class="label">{name ?? label}</span>
      {persisted && role !== "bypassed" && <Badge status={mark} />}
      <Site at={callSite} />
    </li>
  );
}

function StageBox({ box, corner, base }: { box: Box; corner: Point; base: string }): JSX.Element {
  const { stage, outline } = box;
  const { shown, omitted } = rowsOf(box);
  const status = stage?.status ?? "skipped";
  const style = { left: `${corner.x}px`, top: `${corner.y}px`, width: `${BOX_WIDTH}px`, height: `${heightOf(box)}px` };
  return (
    <a class={`box ${status} ${toneOf(status)}`} href={stage && `${base}/stages/${stage.id}`} style={style}>
      <div class="box-title">
        <strong>{stage ? `Stage ${stage.id}` : "Earlier stage"}</strong>
        {stage?.recomputed && <Badge status="recomputed" />}
        {!(stage?.recomputed && status === "succeeded") && <Badge status={status} />}
      </div>
      <div class="box-figures">
        {stage ? (
          <>
            {formatCount(stage.tasks.succeeded)}/{formatCount(stage.tasks.wanted)}
            <Meter done={stage.tasks.succeeded} busy={stage.tasks.running} of={stage.tasks.wanted} />
            {stage.durationMs > 0 && formatDuration(stage.durationMs)}
          </>
        ) : (
          `${plural(outline.partitions, "task")} not needed again`
        )}
      </div>
      <ol class="operators">
        {omitted > 0 && <li class="faint">{plural(omitted, "earlier operator")}</li>}
        {shown.map(operator => (
          <Operator key={operator.node} operator={operator} />
        ))}
        {stage && showsAction(box) && (
          <li class="action">
            <span class="label">{stage.label}</span>
            <Site at={stage.callSite} />
          </li>
        )}
      </ol>
    </a>
  );
}

/** The job's stages from left to right, or downwards on a narrow screen. Each line is a shuffle. */
export function Dag({ view: { stages, skipped }, base }: { view: JobView; base: string }): JSX.Element {
  const all: Box[] = [
    ...skipped.map(outline => ({ outline })),
    ...stages.map(stage => ({ outline: stage.outline, stage })),
  ];
  const boxes = all.slice(-MAX_BOXES);
  const key = boxes.map(({ stage }) => stage?.id).join();
  const downwards = matchMedia("(max-width: 640px)").matches;
  const { width, height, corners, edges } = useMemo(() => arrange(boxes, downwards), [key, downwards]);
  return (
    <div class="scroll dag">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0,0 L8,4 L0,8 z" />
          </marker>
          {edges.map(edge => (
            <path key={edge} class="edge" d={edge} marker-end="url(#arrow)" />
          ))}
        </svg>
        {boxes.map((box, index) => (
          <StageBox box={box} corner={corners[index]} base={base} />
        ))}
      </div>
      {all.length > boxes.length && <p class="empty">Only the last {MAX_BOXES} stages are drawn.</p>}
    </div>
  );
}
