import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatBytes, formatCount, formatDuration, plural } from "../../../base/src/figures.ts";
import type { Measure, Percentiles, StageView, TasksView, TaskView, Trouble } from "../../src/views/shapes.ts";
import { formatTime } from "../format.ts";
import { useLive } from "../live.ts";
import { Badge, Figures, Findings, Heading, Notice, Section, Site, StackTrace } from "../parts/basics.tsx";
import { CompilerNotes } from "../parts/compiler-notes.tsx";
import { Operator } from "../parts/dag.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { BYTE_MEASURES, formatValue, MEASURE_LABELS } from "../parts/measures.ts";
import { QueryLink } from "../parts/query-link.tsx";
import { amounts, type Column, Grid, PAGE_ROWS, Pager, Table } from "../parts/table.tsx";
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
  return <Table columns={columns} rows={percentiles ? measuresOf(view) : []} empty="No task to measure." staysWide />;
}

function Failure({ trouble: { status, error, count, examples } }: { trouble: Trouble }): JSX.Element {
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
    </div>
  );
}

const ACCUMULATOR_COLUMNS: Column<StageView["accumulators"][number]>[] = [
  { title: "Name", kind: "prose", cell: ({ name }) => name },
  { title: "Added by these tasks", cell: ({ total }) => formatValue(total) },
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
  const [{ sort, offset }, setQuery] = useState({ sort: "-durationMs", offset: 0 });
  const { data } = useLive<TasksView>(
    `${base}/stages/${view.stage.id}/tasks?sort=${sort}&offset=${offset}&limit=${PAGE_ROWS}`,
  );
  if (!data?.total) return <p class="empty">{data ? "No task to show." : "Loading…"}</p>;
  return (
    <>
      <Grid
        columns={taskColumns(view)}
        rows={data.tasks}
        staysWide
        sort={sort}
        onSort={next => setQuery({ sort: next, offset: 0 })}
      />
      <Pager offset={offset} total={data.total} onMove={next => setQuery({ sort, offset: next })} />
    </>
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
        {outline.omittedOperators > 0 && <li class="faint">{plural(outline.omittedOperators, "earlier operator")}</li>}
        {outline.operators.map(operator => (
          <Operator key={operator.node} operator={operator} />
        ))}
      </ol>
      <Figures figures={figures} />
      {stage.recomputed && (
        <Notice tone="warn" title="This stage is recomputed">
          It ran before. The output of {formatCount(tasks.wanted)} of its {plural(outline.partitions, "partition")} was
          missing when it was next needed.
        </Notice>
      )}
      {stage.grewFor && (
        <Notice tone="warn" title="Some tasks had to run again">
          The latest cause: {stage.grewFor}.
        </Notice>
      )}
      <Findings findings={view.findings} />
      {troubles.length > 0 && (
        <Section title="Failures">
          {troubles.map(trouble => (
            <Failure trouble={trouble} />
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
          <Table columns={ACCUMULATOR_COLUMNS} rows={accumulators} />
        </Section>
      )}
      <Section title="Tasks" note={sampleNote}>
        <Tasks view={view} base={base} />
      </Section>
    </>
  );
}

export const StagePage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<StageView> path={path} tab="Jobs">
    {(view, base) => <Stage view={view} base={base} />}
  </ApplicationFrame>
);
