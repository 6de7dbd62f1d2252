import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { JobView, StageSummary } from "../../src/views/shapes.ts";
import { formatBytes, formatClock, formatDuration, formatTime, plural } from "../format.ts";
import { callApi } from "../live.ts";
import { Badge, Heading, Notice, Section, Site, StackTrace, TaskProgress } from "../parts/basics.tsx";
import { Dag } from "../parts/dag.tsx";
import { Findings } from "../parts/findings.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { BYTE_MEASURES, MEASURE_LABELS } from "../parts/measures.ts";
import { QueryLink } from "../parts/query-link.tsx";
import { amounts, type Column, Table } from "../parts/table.tsx";

/** A stage is named for its end, but what it begins with may be the costly part. */
function Beginning({ stage: { outline, label, callSite } }: { stage: StageSummary }): JSX.Element | null {
  const first = outline.operators.find(({ role }) => role !== "bypassed");
  if (!first || (first.label === label && first.callSite === callSite)) return null;
  return (
    <span class="below">
      from {first.name ?? first.label} <Site at={first.callSite} />
    </span>
  );
}

const stageColumns = (base: string): Column<StageSummary>[] => [
  {
    title: "Stage",
    kind: "prose",
    value: ({ id }) => id,
    cell: stage => (
      <>
        <a href={`${base}/stages/${stage.id}`}>
          Stage {stage.id}: {stage.label}
        </a>{" "}
        <Site at={stage.callSite} />
        <Beginning stage={stage} />
      </>
    ),
  },
  {
    title: "State",
    value: ({ status }) => status,
    cell: ({ status, recomputed }) => (
      <>
        <Badge status={status} /> {recomputed && <Badge status="recomputed" />}
      </>
    ),
  },
  { title: "Tasks", value: ({ tasks }) => tasks.wanted, cell: ({ tasks }) => <TaskProgress tasks={tasks} /> },
  amounts("Duration", ({ durationMs }) => durationMs, formatDuration),
  ...BYTE_MEASURES.map(measure =>
    amounts<StageSummary>(MEASURE_LABELS[measure].title, ({ totals }) => totals[measure], formatBytes),
  ),
];

/** It takes the focus, since the button that had it is about to go. */
function CancelNotice({ hasEnded, refusal }: { hasEnded: boolean; refusal?: string }): JSX.Element {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => notice.current!.focus(), []);
  return (
    <div ref={notice} role="status" tabIndex={-1}>
      <Notice tone={refusal ? "bad" : "quiet"} title={refusal ?? (hasEnded ? "The job has ended." : "Cancelling…")} />
    </div>
  );
}

function Job({ view, base }: { view: JobView; base: string }): JSX.Element {
  const { job, error, stages, skipped } = view;
  const [cancelling, setCancelling] = useState<{ refusal?: string }>();
  const cancel = (): void => {
    if (!confirm(`Cancel job ${job.id}? Its action will throw in the program.`)) return;
    setCancelling({});
    callApi(`${base}/jobs/${job.id}/cancel`, "POST").catch(({ message }) => setCancelling({ refusal: message }));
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
      {cancelling && <CancelNotice hasEnded={!view.canCancel} refusal={cancelling.refusal} />}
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
        <Table columns={stageColumns(base)} rows={stages} keyOf={({ id }) => id} empty="None is remembered." />
      </Section>
    </>
  );
}

export const JobPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<JobView> path={path} tab="Jobs" title={({ job }) => `Job ${job.id}: ${job.label}`}>
    {(view, base) => <Job view={view} base={base} />}
  </ApplicationFrame>
);
