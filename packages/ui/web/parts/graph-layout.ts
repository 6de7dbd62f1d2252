// Places boxes and their arrows within a width: from left to right if that fits, else downwards, else in one column.
import { Graph, layout } from "@dagrejs/dagre";

// In pixels.
const MARGIN = 16;
const NARROW_BOX = 256;
const WIDE_BOX = 380;
const COLUMN_GAP = 24;
const LANE_WIDTH = 10;
const MAX_LANES = 6;
/** dagre takes too long over more. */
const MAX_RANKED_BOXES = 60;

/** Indexes of boxes. An arrow leads to a later box. */
export type Arrow = [from: number, to: number];

interface Point {
  x: number;
  y: number;
}

export interface Arrangement {
  width: number;
  height: number;
  boxWidth: number;
  corners: Point[];
  /** SVG paths. */
  edges: string[];
}

/** A smooth line through the points, which at each runs the way that the graph does. */
function curve([first, ...rest]: Point[], downwards: boolean): string {
  const steps = rest.map((to, index) => {
    const from = rest[index - 1] ?? first;
    const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
    return `C${downwards ? `${from.x},${y} ${to.x},${y}` : `${x},${from.y} ${x},${to.y}`} ${to.x},${to.y}`;
  });
  return `M${first.x},${first.y} ${steps.join(" ")}`;
}

function inRanks(heights: number[], arrows: Arrow[], boxWidth: number, downwards: boolean): Arrangement {
  const graph = new Graph();
  graph.setGraph({
    ...(downwards ? { rankdir: "TB", align: "UL", ranksep: 28 } : { rankdir: "LR", ranksep: 48 }),
    nodesep: 20,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const [index, height] of heights.entries()) graph.setNode(`${index}`, { width: boxWidth, height });
  for (const [from, to] of arrows) graph.setEdge(`${from}`, `${to}`, {});
  layout(graph);
  /** `across` and `down` go from -1 to 1. */
  const pointOn = (id: string, across: number, down: number): Point => {
    const { x, y, width, height } = graph.node(id);
    return { x: x + (across * width) / 2, y: y + (down * height) / 2 };
  };
  const port = (id: string, sign: number): Point => (downwards ? pointOn(id, 0, sign) : pointOn(id, sign, 0));
  return {
    ...graph.graph(),
    boxWidth,
    corners: heights.map((_, index) => pointOn(`${index}`, -1, -1)),
    // Between neighbours dagre gives three points. A longer edge has more, which lead it around the boxes between.
    edges: graph
      .edges()
      .map(edge => curve([port(edge.v, 1), ...graph.edge(edge).points.slice(2, -2), port(edge.w, -1)], downwards)),
  };
}

/** An arrow that passes a box runs down a lane at the left. It shares one only with arrows from or to the same box. */
function inColumn(heights: number[], arrows: Arrow[], room: number): Arrangement {
  const lanes: Arrow[][] = [];
  for (const arrow of arrows.filter(([from, to]) => to > from + 1)) {
    const [from, to] = arrow;
    const clashes = ([start, end]: Arrow): boolean => start !== from && end !== to && start < to && from < end;
    const lane = lanes.find(others => !others.some(clashes));
    if (lane) lane.push(arrow);
    else lanes.push([arrow]);
  }
  const gutter = Math.min(lanes.length, MAX_LANES) * LANE_WIDTH;
  const x = MARGIN + gutter + (gutter && LANE_WIDTH);
  const boxWidth = Math.min(WIDE_BOX, room - x - MARGIN);
  const tops = [MARGIN];
  for (const height of heights) tops.push(tops.at(-1)! + height + COLUMN_GAP);
  const edges = arrows.map(arrow => {
    const [from, to] = arrow;
    const bottom = tops[from] + heights[from];
    const lane = lanes.findIndex(members => members.includes(arrow));
    if (lane < 0) return `M${x + boxWidth / 2},${bottom} V${tops[to]}`;
    return `M${x},${bottom - MARGIN} H${MARGIN + gutter * (1 - (lane + 1) / lanes.length)} V${tops[to] + MARGIN} H${x}`;
  });
  const corners = heights.map((_, index) => ({ x, y: tops[index] }));
  return { width: x + boxWidth + MARGIN, height: tops.at(-1)! - COLUMN_GAP + MARGIN, boxWidth, corners, edges };
}

export function arrange(heights: number[], arrows: Arrow[], room: number): Arrangement {
  const ways = [
    [WIDE_BOX, false],
    [NARROW_BOX, false],
    [WIDE_BOX, true],
    [NARROW_BOX, true],
  ] as const;
  const hasRoomForRanks = heights.length <= MAX_RANKED_BOXES && room > 2 * NARROW_BOX;
  for (const [boxWidth, downwards] of hasRoomForRanks ? ways : []) {
    const arrangement = inRanks(heights, arrows, boxWidth, downwards);
    if (arrangement.width <= room) return arrangement;
  }
  return inColumn(heights, arrows, room);
}
