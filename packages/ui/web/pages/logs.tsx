import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LogsView } from "../../src/views/shapes.ts";
import { formatClock } from "../format.ts";
import { Heading, Section } from "../parts/basics.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { type Column, Table } from "../parts/table.tsx";

const COLUMNS: Column<LogsView["lines"][number]>[] = [
  { title: "Time", cell: ({ timeMs }) => <span class="faint">{formatClock(timeMs)}</span> },
  { title: "From", cell: ({ executor }) => <code>{executor ?? "driver"}</code> },
  { title: "Kind", cell: ({ kind }) => <span class={kind === "warning" ? "warn" : "faint"}>{kind}</span> },
  { title: "Message", kind: "prose", cell: ({ text }) => <span class="message">{text}</span> },
];

function Logs({ view: { lines, driverOutput } }: { view: LogsView }): JSX.Element {
  const [filter, setFilter] = useState("");
  const matching = lines.filter(({ kind, executor = "driver", text }) =>
    `${kind} ${executor} ${text}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const search = (
    <input
      type="search"
      placeholder="Filter"
      aria-label="Filter"
      onInput={event => setFilter(event.currentTarget.value)}
    />
  );
  return (
    <div class="log">
      <Heading title="Logs" action={search}>
        What has happened, and what tasks have printed
      </Heading>
      {driverOutput !== undefined && (
        <Section
          title="Driver's output"
          note={
            <>
              Its end. <code>hibana logs</code> prints it all
            </>
          }
        >
          <div class="output">
            <pre>{driverOutput}</pre>
          </div>
        </Section>
      )}
      <Section title="Events" note="Newest first">
        <Table key={filter} columns={COLUMNS} rows={matching.toReversed()} empty="Nothing." />
      </Section>
    </div>
  );
}

export const LogsPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<LogsView> path={path} tab="Logs">
    {view => <Logs view={view} />}
  </ApplicationFrame>
);
