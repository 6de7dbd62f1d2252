// A query's plan, drawn as a history of commits is: a line for each step, with the graph in lanes at its left. So it
// grows only downwards, and its labels can wrap.
import type { JSX } from "preact";
import type { QueryPart, QueryStep, QueryView } from "../../src/views/query-shapes.ts";
import { formatBytes, formatCount, formatDuration, plural } from "../format.ts";
import { Badge } from "./basics.tsx";

/** The lanes that are in use above and below a step, its own, and those of the steps that it reads. */
interface Rails {
  above: number[];
  below: number[];
  own: number;
  inputs: number[];
}

/** A step keeps its lane until the last step that reads it. */
function railsOf(steps: QueryStep[]): Map<number, Rails> {
  const lastReader = new Map(steps.flatMap(({ id, inputs }) => inputs.map(input => [input, id])));
  const lanes: (number | undefined)[] = [];
  const used = (): number[] => lanes.flatMap((step, lane) => (step === undefined ? [] : lane));
  return new Map(
    steps.map(({ id, inputs: read }) => {
      const above = used();
      const inputs = read.map(input => lanes.indexOf(input)).filter(lane => lane >= 0);
      const freed = inputs.filter(lane => lastReader.get(lanes[lane]!) === id);
      for (const lane of freed) lanes[lane] = undefined;
      const own = freed.length > 0 ? Math.min(...freed) : [...lanes, undefined].indexOf(undefined);
      lanes[own] = lastReader.has(id) ? id : undefined;
      return [id, { above, below: used(), own, inputs }];
    }),
  );
}

const lines = (lanes: number[], half: "above" | "below"): JSX.Element[] =>
  lanes.map(lane => <i key={`${half} ${lane}`} class={half} style={{ "--lane": lane }} />);

function Lanes({ above, below, own, inputs }: Omit<Rails, "own"> & { own?: number }): JSX.Element {
  return (
    <span class="lanes" aria-hidden="true">
      {lines(above, "above")}
      {lines(below, "below")}
      {inputs.map(lane => (
        <i key={lane} class="across" style={{ "--lane": Math.min(lane, own!), "--span": Math.abs(lane - own!) }} />
      ))}
      {own !== undefined && <i class="dot" style={{ "--lane": own }} />}
    </span>
  );
}

interface PlanProps {
  view: QueryView;
  base: string;
}

function PartHeading({ view, base, part }: PlanProps & { part: QueryPart }): JSX.Element {
  const { stages, partitions, computedPartitions } = part;
  const ran = view.stages.filter(({ id }) => stages.includes(id));
  const share = computedPartitions < partitions ? `${formatCount(computedPartitions)} of ` : "";
  return (
    <span class="about">
      {stages.length === 0 && <strong>Not run</strong>}
      {stages.map(id => (
        <a key={id} href={`${base}/stages/${id}`}>
          Stage {id}
        </a>
      ))}
      {ran.length > 0 && <Badge status={ran.at(-1)!.status} />}
      <span class="faint">
        {share + plural(partitions, "partition")}
        {ran.length > 0 && ` · ${formatDuration(ran.reduce((sum, { totals }) => sum + totals.runMs, 0))} of task time`}
      </span>
    </span>
  );
}

function Step({
  view,
  step,
  part,
  rails,
}: {
  view: QueryView;
  step: QueryStep;
  part: QueryPart;
  rails: Rails;
}): JSX.Element {
  const { id, label, kind, inputs, isBroadcast, rows, bytes, ms } = step;
  const slowest = view.query.slowestStep;
  const finding = view.findings.find(each => each.step === id && part.stages.includes(each.stage));
  const writer = kind === "scan" ? view.parts.find(({ steps }) => steps.at(-1)!.id === inputs[0]) : undefined;
  const figure = (value: number | undefined, format: typeof formatCount): string =>
    value === undefined || part.computedPartitions === 0 ? "–" : format(value);
  return (
    <li class="plan-step">
      <Lanes {...rails} />
      <span class="label">
        {label} {writer?.stages[0] !== undefined && <span class="faint">from stage {writer.stages[0]} </span>}
        {isBroadcast && <span class="badge busy">broadcast</span>}{" "}
        {id === slowest?.id && <span class="badge warn">slowest</span>}{" "}
        {finding && <span class="badge bad">{finding.kind === "skew" ? "skewed" : "slow task"}</span>}
      </span>
      <span class="rows">{figure(rows, formatCount)}</span>
      <span class="bytes">{figure(bytes, formatBytes)}</span>
      <span class="time" style={{ "--share": slowest ? ms / slowest.ms : 0 }}>
        {figure(ms, formatDuration)}
      </span>
    </li>
  );
}

export function Plan({ view, base }: PlanProps): JSX.Element {
  const rails = railsOf(view.parts.flatMap(({ steps }) => steps));
  const lanes = [...rails.values()].reduce((most, { own }) => Math.max(most, own + 1), 1);
  return (
    <div class="plan" style={{ "--lanes": lanes }}>
      <div class="plan-step plan-head">
        <span class="label">Step</span>
        <span class="rows">Rows out</span>
        <span class="bytes">Bytes out</span>
        <span class="time">Time</span>
      </div>
      {view.parts.map(part => {
        const { above } = rails.get(part.steps[0].id)!;
        return (
          <ol key={part.id}>
            <li class="plan-stage">
              <Lanes above={above} below={above} inputs={[]} />
              <PartHeading view={view} base={base} part={part} />
            </li>
            {part.steps.map(step => (
              <Step key={step.id} view={view} step={step} part={part} rails={rails.get(step.id)!} />
            ))}
          </ol>
        );
      })}
    </div>
  );
}
