import type { JSX } from "preact";
import type { ExecutorSummary } from "#plan";
import type { ApplicationListing, ClusterView } from "../../src/views/shapes.ts";
import { applicationPath, formatBytes, formatDuration, formatTime } from "../format.ts";
import { useLive } from "../live.ts";
import { Badge, Figures, Heading, Meter, Section } from "../parts/basics.tsx";
import { Frame, HOME_TITLES } from "../parts/frame.tsx";
import { amounts, type Column, Table } from "../parts/table.tsx";

const isActive = ({ state }: ApplicationListing): boolean => state === "running" || state === "waiting";

function durationMsOf(application: ApplicationListing, nowMs: number): number | undefined {
  const endedMs = isActive(application) ? nowMs : application.endedMs;
  return endedMs === undefined ? undefined : endedMs - application.submittedMs;
}

export function durationOf(application: ApplicationListing, nowMs: number): string {
  const durationMs = durationMsOf(application, nowMs);
  return durationMs === undefined ? "–" : formatDuration(durationMs);
}

const idOf = ({ id }: { id: string }): string => id;

function applicationColumns({ kind, nowMs }: ClusterView): Column<ApplicationListing>[] {
  return [
    {
      title: "Application",
      value: ({ name }) => name,
      kind: "prose",
      cell: ({ id, name }) => (
        <>
          <a href={applicationPath(id)}>{name}</a>
          <code class="below">{id}</code>
        </>
      ),
    },
    {
      title: "State",
      value: ({ state }) => state,
      kind: "prose",
      cell: ({ state, reason, exitCode }) => (
        <>
          <Badge status={state} />
          <span class="below">{reason ?? (exitCode ? `Exit code ${exitCode}` : "")}</span>
        </>
      ),
    },
    ...(kind === "history" ? [] : [amounts<ApplicationListing>("Cores", ({ coresInUse }) => coresInUse)]),
    amounts("Started", ({ submittedMs }) => submittedMs, formatTime),
    amounts("Duration", application => durationMsOf(application, nowMs) ?? 0, formatDuration),
  ];
}

const EXECUTOR_COLUMNS: Column<ExecutorSummary>[] = [
  {
    title: "Executor",
    kind: "prose",
    value: idOf,
    cell: ({ id, address }) => (
      <>
        <code>{id}</code>
        <code class="below">{address}</code>
      </>
    ),
  },
  {
    title: "State",
    value: ({ state }) => state,
    kind: "prose",
    cell: ({ state, reason }) => (
      <>
        <Badge status={state} />
        <span class="below">{reason}</span>
      </>
    ),
  },
  {
    title: "Cores in use",
    value: ({ coresInUse }) => coresInUse,
    cell: ({ coresInUse, cores }) => (
      <span class="progress">
        <Meter done={0} busy={coresInUse} of={cores} />
        {coresInUse}/{cores}
      </span>
    ),
  },
  amounts("Memory", ({ memoryBytes }) => memoryBytes, formatBytes),
  amounts("Cached", ({ cachedBytes }) => cachedBytes, formatBytes),
  amounts("Joined", ({ joinedMs }) => joinedMs, formatTime),
];

function ClusterFigures({ view: { executors, applications } }: { view: ClusterView }): JSX.Element {
  const present = executors.filter(({ state }) => state !== "lost");
  const sum = (figure: "cores" | "coresInUse" | "memoryBytes" | "cachedBytes"): number =>
    present.reduce((total, executor) => total + executor[figure], 0);
  const count = (wanted: string): number => applications.filter(({ state }) => state === wanted).length;
  const figures = {
    Executors: present.length,
    "Cores in use": `${sum("coresInUse")} of ${sum("cores")}`,
    Memory: formatBytes(sum("memoryBytes")),
    Cached: formatBytes(sum("cachedBytes")),
    "Apps running": count("running"),
    "Apps waiting": count("waiting"),
  };
  return <Figures figures={figures} />;
}

export function ClusterPage(): JSX.Element {
  const { data: view, problem } = useLive<ClusterView>("/cluster");
  if (!view) return <Frame problem={problem} />;
  const isHistory = view.kind === "history";
  const applications = view.applications.toReversed().sort((a, b) => Number(isActive(b)) - Number(isActive(a)));
  const command = isHistory ? "hibana submit --event-log job.ts" : `hibana submit --master ${view.title} job.ts`;
  return (
    <Frame title={HOME_TITLES[view.kind]} problem={problem}>
      <Heading title={HOME_TITLES[view.kind]}>
        <code>{view.title}</code>
      </Heading>
      {!isHistory && <ClusterFigures view={view} />}
      <Section title="Applications">
        <Table
          columns={applicationColumns(view)}
          rows={applications}
          keyOf={idOf}
          empty={
            <>
              None yet. Run one with <code>{command}</code>
            </>
          }
        />
      </Section>
      {!isHistory && (
        <Section title="Executors">
          <Table
            columns={EXECUTOR_COLUMNS}
            rows={view.executors}
            keyOf={idOf}
            empty={
              <>
                None yet. Start one with <code>hibana executor --master {view.title}</code>
              </>
            }
          />
        </Section>
      )}
    </Frame>
  );
}
