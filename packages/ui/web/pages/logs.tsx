import type { JSX } from "preact";
import type { LogsView } from "../../src/views/shapes.ts";
import { formatClock, plural } from "../format.ts";
import { Heading, Section } from "../parts/basics.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { LogPane, type PaneLine } from "../parts/log-pane.tsx";
import { useParameter } from "../reader.ts";

function eventLines({ lines, forgottenLines }: LogsView): PaneLine[] {
  return lines.map(({ timeMs, kind, executor = "driver", stage, partition, text }, index) => {
    const place = Object.entries({ stage, partition }).filter(([, number]) => number !== undefined);
    const origin = [kind, executor, ...place.flat()].join(" ");
    return { key: forgottenLines + index, time: formatClock(timeMs), origin, text, isWarning: kind === "warning" };
  });
}

function Logs({ view }: { view: LogsView }): JSX.Element {
  const { driverOutput, driverLineOffsets: offsets = [], forgottenLines } = view;
  const [filter, setFilter] = useParameter("filter");
  const search = (
    <input
      type="search"
      placeholder="Filter"
      aria-label="Filter"
      value={filter}
      onInput={event => setFilter(event.currentTarget.value)}
    />
  );
  const texts = driverOutput?.split("\n");
  const whereTheRestIs = offsets[0] > 0 && (
    <>
      Only the end is shown. <code>hibana logs</code> prints it all
    </>
  );
  return (
    <>
      <Heading title="Logs" action={search}>
        What has happened, and what tasks have printed
      </Heading>
      {texts && (
        <Section title="Driver's output" note={whereTheRestIs}>
          <LogPane key={filter} filter={filter} lines={offsets.map((key, index) => ({ key, text: texts[index] }))} />
        </Section>
      )}
      <Section title="Events" note={forgottenLines > 0 && `${plural(forgottenLines, "earlier line")} no longer kept`}>
        <LogPane key={filter} filter={filter} lines={eventLines(view)} />
      </Section>
    </>
  );
}

export const LogsPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<LogsView> path={path} tab="Logs">
    {view => <Logs view={view} />}
  </ApplicationFrame>
);
