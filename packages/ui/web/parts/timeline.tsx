import type { JSX } from "preact";
import type { Timeline, TimelineBar } from "../../src/views/shapes.ts";
import { formatDuration, plural } from "../format.ts";
import { Badge } from "./basics.tsx";

const LANE_HEIGHT = 20;
/** Lanes grow thinner so that a large cluster still fits a screen or two. */
const FULL_HEIGHT = 640;
const STEPS_MS = [1, 2, 5, 10, 20, 50, 100, 200, 500].concat(
  [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400].map(seconds => seconds * 1000),
);
const MAX_TICKS = 5;

function describe({ tasks, partition, status, startMs, endMs }: TimelineBar): string {
  return `${tasks > 1 ? plural(tasks, "task") : `Partition ${partition}`}: ${status}, ${formatDuration(endMs - startMs)}`;
}

export const TimelineLegend = (): JSX.Element => (
  <span class="legend">
    {["succeeded", "running", "failed", "lost", "killed"].map(status => (
      <span key={status}>
        <i class={`bar ${status}`} />
        {status}
      </span>
    ))}
  </span>
);

export function TaskTimeline({ timeline: { startMs, endMs, executors } }: { timeline: Timeline }): JSX.Element {
  if (executors.length === 0) return <p class="empty">No task to show.</p>;
  const spanMs = Math.max(endMs - startMs, 1);
  const percent = (ms: number): string => `${(100 * ms) / spanMs}%`;
  const stepMs = STEPS_MS.find(step => spanMs / step < MAX_TICKS) ?? spanMs / MAX_TICKS;
  const ticks = Array.from({ length: Math.ceil((0.88 * spanMs) / stepMs) }, (_, index) => index * stepMs);
  const allLanes = executors.reduce((sum, { lanes }) => sum + lanes, 0);
  const laneHeight = Math.max(4, Math.min(LANE_HEIGHT, Math.floor(FULL_HEIGHT / allLanes)));
  return (
    <div class="timeline">
      {executors.map(({ id, lanes, lostMs, bars }) => (
        <div key={id} class="track">
          <div>
            <code>{id}</code> {lostMs !== undefined && <Badge status="lost" />}
          </div>
          <svg height={lanes * laneHeight + 8} role="img" aria-label={`Tasks on ${id}`}>
            {ticks.map(ms => (
              <line key={ms} x1={percent(ms)} x2={percent(ms)} y2="100%" />
            ))}
            {bars.map(bar => (
              <rect
                class={`bar ${bar.status}${bar.tasks === 1 && bar.endMs - bar.startMs > spanMs / 250 ? " wide" : ""}`}
                x={percent(bar.startMs - startMs)}
                width={percent(Math.max(bar.endMs - bar.startMs, spanMs / 600))}
                y={bar.lane * laneHeight + 5}
                height={laneHeight - 2}
              >
                <title>{describe(bar)}</title>
              </rect>
            ))}
          </svg>
        </div>
      ))}
      <div class="track">
        <div />
        <svg height="18" aria-hidden="true">
          {ticks.map(ms => (
            <text key={ms} x={percent(ms)} y="14">
              {ms === 0 ? "0" : formatDuration(ms)}
            </text>
          ))}
        </svg>
      </div>
    </div>
  );
}
