import type { JSX } from "preact";
import type { ApplicationView, JobSummary } from "../../src/views/shapes.ts";
import { formatCount, formatDuration, formatTime, plural } from "../format.ts";
import { Badge, Figures, Heading, Notice, Section, Site, StackTrace, TaskProgress } from "../parts/basics.tsx";
import { Findings } from "../parts/findings.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { formatValue } from "../parts/measures.ts";
import { amounts, type Column, Table } from "../parts/table.tsx";
import { durationOf } from "./cluster.tsx";

export const jobColumns = (base: string): Column<JobSummary>[] => [
  {
    title: "Job",
    kind: "prose",
    value: ({ id }) => id,
    cell: ({ id, label, callSite, description, group, failure }) => (
      <>
        <a href={`${base}/jobs/${id}`}>
          Job {id}: {label}
        </a>{" "}
        <Site at={callSite} />
        <span class="below">{[group, description].filter(Boolean).join(": ")}</span>
        {failure && <span class="below bad">{failure}</span>}
      </>
    ),
  },
  { title: "State", value: ({ status }) => status, cell: ({ status }) => <Badge status={status} /> },
  { title: "Tasks", value: ({ tasks }) => tasks.wanted, cell: ({ tasks }) => <TaskProgress tasks={tasks} /> },
  {
    title: "Stages",
    value: ({ stages }) => stages,
    cell: ({ stages, skippedStages }) => (
      <>
        {stages} {skippedStages > 0 && <span class="faint">+ {skippedStages} skipped</span>}
      </>
    ),
  },
  amounts("Started", ({ startedMs }) => startedMs, formatTime),
  amounts("Duration", ({ durationMs }) => durationMs, formatDuration),
];

const EXECUTOR_COLUMNS: Column<ApplicationView["executors"][number]>[] = [
  { title: "Executor", kind: "prose", value: ({ id }) => id, cell: ({ id }) => <code>{id}</code> },
  {
    title: "State",
    value: ({ state }) => state,
    kind: "prose",
    cell: ({ state, reason }) => (
      <>
        <Badge status={state} /> <span class="faint">{reason}</span>
      </>
    ),
  },
  amounts("Cores", ({ cores }) => cores),
  amounts("Running", ({ running }) => running),
  amounts("Succeeded", ({ tasks }) => tasks.succeeded),
  amounts("Failed", ({ tasks }) => tasks.failed),
  amounts("Lost", ({ tasks }) => tasks.lost),
  amounts("Task time", ({ busyMs }) => busyMs, formatDuration),
];

const ACCUMULATOR_COLUMNS: Column<ApplicationView["accumulators"][number]>[] = [
  { title: "Name", kind: "prose", value: ({ name }) => name, cell: ({ name }) => name },
  { title: "Value at the driver", kind: "prose", cell: ({ value }) => formatValue(value) },
];

function Failure({ view: { application, failure }, base }: { view: ApplicationView; base: string }): JSX.Element {
  const { error, job, output } = failure!;
  const { reason, exitCode } = application;
  return (
    <Notice tone="bad" title={reason ?? `The program ended with ${exitCode ? `exit code ${exitCode}` : "a failure"}`}>
      {job !== undefined && <a href={`${base}/jobs/${job}`}>Its last job failed:</a>}
      {error && <StackTrace error={error} />}
      {output && (
        <>
          <a href={`${base}/logs`}>The end of its output:</a>
          <pre>{output}</pre>
        </>
      )}
    </Notice>
  );
}

function Application({ view, base }: { view: ApplicationView; base: string }): JSX.Element {
  const { application, jobs, forgottenJobs, executors, accumulators } = view;
  const reason = application.reason ?? jobs.find(({ waitsFor }) => waitsFor)?.waitsFor;
  const isRunning = ({ status }: JobSummary): number => Number(status === "running" || status === "waiting");
  const tasks = (status: "succeeded" | "failed"): string =>
    formatCount(executors.reduce((sum, executor) => sum + executor.tasks[status], 0));
  const figures = {
    Duration: durationOf(application, view.nowMs),
    Jobs: formatCount(jobs.length + forgottenJobs),
    "Tasks done": tasks("succeeded"),
    "Tasks failed": tasks("failed"),
    "Task time": formatDuration(executors.reduce((sum, { busyMs }) => sum + busyMs, 0)),
  };
  return (
    <>
      <Heading title={application.name} status={application.state}>
        <code>{application.id}</code> · started {formatTime(application.submittedMs)}
      </Heading>
      {view.failure ? <Failure view={view} base={base} /> : reason && <Notice tone="warn" title={reason} />}
      <Figures figures={figures} />
      <Findings findings={view.findings} base={base} />
      <Section title="Jobs" note={forgottenJobs > 0 && `${plural(forgottenJobs, "earlier job")} no longer kept`}>
        <Table
          columns={jobColumns(base)}
          keyOf={({ id }) => id}
          rows={jobs.toReversed().sort((a, b) => isRunning(b) - isRunning(a))}
          empty="No job has been reported."
        />
      </Section>
      {accumulators.length > 0 && (
        <Section title="Accumulators">
          <Table columns={ACCUMULATOR_COLUMNS} rows={accumulators} keyOf={({ id }) => id} />
        </Section>
      )}
      <Section title="Executors">
        <Table columns={EXECUTOR_COLUMNS} rows={executors} keyOf={({ number }) => number} empty="None has joined." />
      </Section>
    </>
  );
}

export const ApplicationPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<ApplicationView> path={path} tab="Jobs">
    {(view, base) => <Application view={view} base={base} />}
  </ApplicationFrame>
);
