import type { JSX } from "preact";
import type { Measure, Percentiles, StageView, TasksView, TaskView, Trouble } from "../../src/views/shapes.ts";
import { formatBytes, formatCount, formatDuration, formatTime, plural } from "../format.ts";
import { useLive } from "../live.ts";
import { Badge, Figures, Heading, Notice, Section, Site, StackTrace } from "../parts/basics.tsx";
import { CompilerNotes } from "../parts/compiler-notes.tsx";
import { Operator } from "../parts/dag.tsx";
import { Findings } from "../parts/findings.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { BYTE_MEASURES, formatValue, MEASURE_LABELS } from "../parts/measures.ts";
import { QueryLink } from "../parts/query-link.tsx";
import { amounts, type Column, Grid, PAGE_ROWS, Table, usePaging } from "../parts/table.tsx";
import { TaskTimeline, TimelineLegend } from "../parts/timeline.tsx";

const RANKS: Record<keyof Percentiles, string> = {
  min: "Min",
  p25: "25%",
  median: "Median",
  p75: "75%",
  p95: "95%",
  max: "Max",
};
const EXAMPLES_SHOWN = 4;

/** Leaves out what is zero for every task. */
const measuresOf = ({ stage }: StageView): Measure[] =>
  (Object.keys(MEASURE_LABELS) as Measure[]).filter(measure => measure === "durationMs" || stage.totals[measure] > 0);

function Spread({ view }: { view: StageView }): JSX.Element {
  const { percentiles, stage } = view;
  const figure = (title: string, value: (measure: Measure) => number): Column<Measure> => ({
    title,
    kind: "figure",
    cell: measure => MEASURE_LABELS[measure].format(value(measure)),
  });
  const columns: Column<Measure>[] = [
    { title: "For each task", cell: measure => MEASURE_LABELS[measure].title },
    ...Object.entries(RANKS).map(([rank, title]) =>
      figure(title, measure => percentiles![measure][rank as keyof Percentiles]),
    ),
    figure("Total", measure => stage.totals[measure]),
  ];
  return (
    <Table
      columns={columns}
      rows={percentiles ? measuresOf(view) : []}
      keyOf={measure => measure}
      empty="No task to measure."
    />
  );
}

function Failure({ trouble: { status, error, count, examples, printed } }: { trouble: Trouble }): JSX.Element {
  const places = examples
    .slice(0, EXAMPLES_SHOWN)
    .map(({ partition, attempt, executor }) => `partition ${partition}, attempt ${attempt}, on ${executor}`);
  return (
    <div class="failure">
      <p>
        <Badge status={status} /> <strong>{plural(count, "attempt")}</strong>{" "}
        <span class="faint">{[...places, ...(count > places.length ? ["and more"] : [])].join("; ")}</span>
      </p>
      {status === "lost" ? <pre>{error.message}</pre> : <StackTrace error={error} />}
      {printed && (
        <>
          <p class="faint">The last output of the first of these attempts:</p>
          <pre>{printed}</pre>
        </>
      )}
    </div>
  );
}

const ACCUMULATOR_COLUMNS: Column<StageView["accumulators"][number]>[] = [
  { title: "Name", kind: "prose", cell: ({ name }) => name },
  { title: "From these tasks", cell: ({ total }) => formatValue(total) },
  { title: "Value at the driver", kind: "prose", cell: ({ value }) => formatValue(value) },
];

function taskColumns(view: StageView): Column<TaskView>[] {
  return [
    { title: "Partition", sort: "partition", cell: ({ partition }) => partition },
    {
      title: "Attempt",
      sort: "attempt",
      cell: ({ attempt, speculative }) => `${attempt}${speculative ? " (speculative)" : ""}`,
    },
    { title: "State", sort: "status", cell: ({ status }) => <Badge status={status} /> },
    { title: "Executor", sort: "executor", cell: ({ executor }) => <code>{executor}</code> },
    {
      title: "Started",
      sort: "startMs",
      kind: "figure",
      cell: ({ startedMs }) => `+${formatDuration(Math.max(0, startedMs - view.timeline.startMs))}`,
    },
    ...measuresOf(view).map(measure => {
      const { title, format } = MEASURE_LABELS[measure];
      return { ...amounts<TaskView>(title, task => task[measure], format), sort: measure };
    }),
    ...view.accumulators.map(
      ({ id, name }): Column<TaskView> => ({
        title: name,
        kind: "figure",
        cell: task => formatValue(task.accumulators[id]),
      }),
    ),
  ];
}

function Tasks({ view, base }: { view: StageView; base: string }): JSX.Element {
  const paging = usePaging("-durationMs");
  const query = new URLSearchParams({ sort: paging.sort, offset: `${paging.offset}`, limit: `${PAGE_ROWS}` });
  const { data, dataPath, problem } = useLive<TasksView>(`${base}/stages/${view.stage.id}/tasks?${query}`);
  if (!data?.total) return <p class="empty">{data ? "No task to show." : (problem ?? "Loading…")}</p>;
  return (
    <Grid
      columns={taskColumns(view)}
      rows={data.tasks}
      keyOf={({ task }) => task}
      paging={paging}
      choice={dataPath!}
      total={data.total}
    />
  );
}

function Stage({ view, base }: { view: StageView; base: string }): JSX.Element {
  const { stage, sampling, troubles, accumulators } = view;
  const { tasks, totals, outline } = stage;
  const sampleNote = sampling > 1 && `From a sample of 1 task in ${formatCount(sampling)}`;
  const volumes = BYTE_MEASURES.filter(measure => totals[measure] > 0);
  const figures = {
    Duration: formatDuration(stage.durationMs),
    "Tasks done": `${formatCount(tasks.succeeded)} of ${formatCount(tasks.wanted)}`,
    "Failed or lost": formatCount(tasks.failed + tasks.lost),
    ...Object.fromEntries(volumes.map(measure => [MEASURE_LABELS[measure].title, formatBytes(totals[measure])])),
  };
  return (
    <>
      <Heading title={`Stage ${stage.id}: ${stage.label}`} status={stage.status}>
        <QueryLink query={stage.query} base={base} />
        {stage.callSite && (
          <>
            <Site at={stage.callSite} /> ·{" "}
          </>
        )}
        {stage.jobs.map(job => (
          <>
            <a href={`${base}/jobs/${job}`}>Job {job}</a> ·{" "}
          </>
        ))}
        {stage.status === "waiting"
          ? "waits for earlier stages, or for a free core"
          : `started ${formatTime(stage.startedMs)}`}
      </Heading>
      <ol class="operators chain">
        {outline.omittedOperators > 0 && <li class="faint">{plural(outline.omittedOperators, "other operator")}</li>}
        {outline.operators.map(operator => (
          <Operator key={operator.node} operator={operator} findings={view.findings} />
        ))}
      </ol>
      <Figures figures={figures} />
      {stage.recomputed && (
        <Notice tone="warn" title="This stage is recomputed">
          {tasks.redone > 0
            ? `${plural(tasks.redone, "task")} had to run again, and the totals below count each run.`
            : `It ran before. The output of ${formatCount(tasks.wanted)} of its ${plural(outline.partitions, "partition")} was missing when it was next needed.`}
          {stage.grewFor && ` The latest cause: ${stage.grewFor}.`}
        </Notice>
      )}
      <Findings findings={view.findings} />
      {troubles.length > 0 && (
        <Section title="Failures">
          {troubles.map(trouble => (
            <Failure key={trouble.examples[0].task} trouble={trouble} />
          ))}
        </Section>
      )}
      <Section title="Timeline" note={sampleNote || <TimelineLegend />}>
        <TaskTimeline timeline={view.timeline} />
      </Section>
      <Section title="Percentiles" note={sampleNote && `${sampleNote}, but Max and Total are of all`}>
        <Spread view={view} />
      </Section>
      <CompilerNotes notes={view.compilerNotes} />
      {accumulators.length > 0 && (
        <Section title="Accumulators">
          <Table columns={ACCUMULATOR_COLUMNS} rows={accumulators} keyOf={({ id }) => id} />
        </Section>
      )}
      <Section title="Tasks" note={sampleNote}>
        <Tasks view={view} base={base} />
      </Section>
    </>
  );
}

export const StagePage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<StageView> path={path} tab="Jobs" title={({ stage }) => `Stage ${stage.id}: ${stage.label}`}>
    {(view, base) => <Stage view={view} base={base} />}
  </ApplicationFrame>
);
