import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatBytes, formatDuration, plural } from "../../../base/src/figures.ts";
import type { JobView, StageSummary } from "../../src/views/shapes.ts";
import { formatClock, formatTime } from "../format.ts";
import { callApi } from "../live.ts";
import { Badge, Findings, Heading, Notice, Section, Site, StackTrace, TaskProgress } from "../parts/basics.tsx";
import { Dag } from "../parts/dag.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { BYTE_MEASURES, MEASURE_LABELS } from "../parts/measures.ts";
import { QueryLink } from "../parts/query-link.tsx";
import { amounts, type Column, Table } from "../parts/table.tsx";

const stageColumns = (base: string): Column<StageSummary>[] => [
  {
    title: "Stage",
    kind: "prose",
    cell: ({ id, label, callSite }) => (
      <>
        <a href={`${base}/stages/${id}`}>
          Stage {id}: {label}
        </a>{" "}
        <Site at={callSite} />
      </>
    ),
  },
  {
    title: "State",
    cell: ({ status, recomputed }) => (
      <>
        <Badge status={status} /> {recomputed && <Badge status="recomputed" />}
      </>
    ),
  },
  { title: "Tasks", cell: ({ tasks }) => <TaskProgress tasks={tasks} /> },
  amounts("Duration", ({ durationMs }) => durationMs, formatDuration),
  ...BYTE_MEASURES.map(measure =>
    amounts<StageSummary>(MEASURE_LABELS[measure].title, ({ totals }) => totals[measure], formatBytes),
  ),
];

function Job({ view, base }: { view: JobView; base: string }): JSX.Element {
  const { job, error, stages, skipped } = view;
  const [refusal, setRefusal] = useState<string>();
  const cancel = (): void => {
    if (!confirm(`Cancel job ${job.id}? Its action will throw in the program.`)) return;
    callApi(`${base}/jobs/${job.id}/cancel`, "POST").then(
      () => setRefusal(undefined),
      ({ message }) => setRefusal(message),
    );
  };
  const cancelButton = view.canCancel && (
    <button type="button" class="bad" onClick={cancel}>
      Cancel job
    </button>
  );
  const facts = [job.group, job.description, `started ${formatTime(job.startedMs)}`, formatDuration(job.durationMs)];
  const undrawn = job.skippedStages - skipped.length;
  return (
    <>
      <Heading title={`Job ${job.id}: ${job.label}`} status={job.status} action={cancelButton}>
        <QueryLink query={job.query} base={base} />
        {job.callSite && (
          <>
            <Site at={job.callSite} /> ·{" "}
          </>
        )}
        {facts.filter(Boolean).join(" · ")}
      </Heading>
      {refusal && <Notice tone="bad" title={refusal} />}
      {job.waitsFor && <Notice tone="warn" title={job.waitsFor} />}
      {error && (
        <Notice tone="bad" title="The job failed">
          <StackTrace error={error} />
        </Notice>
      )}
      {view.lostExecutors.map(({ id, reason, lostMs }) => (
        <Notice key={id} tone="bad" title={`Executor ${id} was lost`}>
          At {formatClock(lostMs!)}, {reason}.{" "}
          <span class="faint">What the job needs of its work is computed again.</span>
        </Notice>
      ))}
      <Findings findings={view.findings} base={base} />
      {stages.length > 0 && (
        <Section
          title="Graph"
          note={`Each arrow is a shuffle${undrawn > 0 ? `. Not drawn: ${plural(undrawn, "more skipped stage")}` : ""}`}
        >
          <Dag view={view} base={base} />
        </Section>
      )}
      <Section title="Stages">
        <Table columns={stageColumns(base)} rows={stages} empty="None is remembered." />
      </Section>
    </>
  );
}

export const JobPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<JobView> path={path} tab="Jobs">
    {(view, base) => <Job view={view} base={base} />}
  </ApplicationFrame>
);
