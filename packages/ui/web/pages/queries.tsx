import type { JSX } from "preact";
import type { QueriesView, QuerySummary, QueryView } from "../../src/views/query-shapes.ts";
import { formatDuration, formatTime, plural } from "../format.ts";
import { Badge, Heading, Notice, Section, Site, StackTrace } from "../parts/basics.tsx";
import { Findings } from "../parts/findings.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { Plan } from "../parts/plan.tsx";
import { amounts, type Column, Table } from "../parts/table.tsx";
import { jobColumns } from "./application.tsx";

const queryColumns = (base: string): Column<QuerySummary>[] => [
  {
    title: "Query",
    value: ({ id }) => id,
    kind: "prose",
    cell: ({ id, label, callSite, description, excerpt, failure }) => (
      <>
        <a href={`${base}/queries/${id}`}>
          Query {id}: {label}
        </a>{" "}
        <Site at={callSite} />
        <span class="below">{[description, excerpt].filter(Boolean).join(": ")}</span>
        {failure && <span class="below bad">{failure}</span>}
      </>
    ),
  },
  { title: "State", value: ({ status }) => status, cell: ({ status }) => <Badge status={status} /> },
  { title: "Slowest step", kind: "prose", cell: ({ slowestStep }) => slowestStep?.label },
  amounts("Jobs", ({ jobs }) => jobs),
  amounts("Started", ({ startedMs }) => startedMs, formatTime),
  amounts("Duration", ({ durationMs }) => durationMs, formatDuration),
];

export const QueriesPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<QueriesView> path={path} tab="SQL">
    {({ queries }, base) => (
      <>
        <Heading title="SQL and DataFrames">Each action on a DataFrame runs a query.</Heading>
        <Section title="Queries" note={queries[0]?.id > 0 && "Earlier ones are no longer kept"}>
          <Table
            columns={queryColumns(base)}
            rows={queries.toReversed()}
            keyOf={({ id }) => id}
            empty="No query has been reported."
          />
        </Section>
      </>
    )}
  </ApplicationFrame>
);

function Calls({ view: { calls, query } }: { view: QueryView }): JSX.Element {
  const action = { method: query.label, callSite: query.callSite, text: undefined };
  return (
    <ol class="calls">
      {[...calls, action].map(({ method, callSite, text }, index) => (
        <li key={index} class={text ? "has-text" : undefined}>
          <code>{method}</code> <Site at={callSite} />
          {text && <pre>{text}</pre>}
        </li>
      ))}
    </ol>
  );
}

function Query({ view, base }: { view: QueryView; base: string }): JSX.Element {
  const { query, error, omittedParts } = view;
  const facts = [query.description, `started ${formatTime(query.startedMs)}`, formatDuration(query.durationMs)];
  const omitted = omittedParts > 0 ? `. Not drawn: ${plural(omittedParts, "later stage")}` : "";
  return (
    <>
      <Heading title={`Query ${query.id}: ${query.label}`} status={query.status}>
        {facts.filter(Boolean).join(" · ")}
      </Heading>
      {error && query.status === "failed" && (
        <Notice tone="bad" title="The query failed">
          <StackTrace error={error} />
        </Notice>
      )}
      <Findings findings={view.findings} base={base} />
      <Section title="Source">
        <Calls view={view} />
      </Section>
      {view.parts.length > 0 && (
        <Section title="Plan" note={`Rows flow downwards. Figures are totals of the tasks that have ended${omitted}`}>
          <Plan view={view} base={base} />
        </Section>
      )}
      <Section title="Jobs">
        <Table columns={jobColumns(base)} rows={view.jobs} keyOf={({ id }) => id} empty="None is remembered." />
      </Section>
    </>
  );
}

export const QueryPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<QueryView> path={path} tab="SQL" title={({ query }) => `Query ${query.id}: ${query.label}`}>
    {(view, base) => <Query view={view} base={base} />}
  </ApplicationFrame>
);
