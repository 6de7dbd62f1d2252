import type { JSX } from "preact";
import type { CachedRdd, CachePolicy } from "#plan";
import type { StorageView } from "../../src/views/shapes.ts";
import { formatBytes, formatCount } from "../format.ts";
import { Heading, Meter, Section, Site } from "../parts/basics.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { amounts, type Column, Table } from "../parts/table.tsx";

type Holding = CachedRdd["executors"][number];

function levelOf({ memory, disk, replicas }: CachePolicy): string {
  const level = memory && disk ? "MEMORY_AND_DISK" : memory ? "MEMORY_ONLY" : "DISK_ONLY";
  return replicas > 1 ? `${level}_${replicas}` : level;
}

const sum = (holdings: Holding[], figure: "blocks" | "bytes" | "records"): number =>
  holdings.reduce((total, holding) => total + holding[figure], 0);

const RDD_COLUMNS: Column<CachedRdd>[] = [
  {
    title: "RDD",
    kind: "prose",
    value: ({ name, label }) => name ?? label,
    cell: ({ name, label, callSite }) => (
      <>
        <strong>{name ?? label}</strong> <Site at={callSite} />
      </>
    ),
  },
  { title: "Level", cell: ({ policy }) => policy && <code>{levelOf(policy)}</code> },
  {
    title: "Partitions cached",
    cell: ({ cachedPartitions, partitions }) => (
      <span class="progress">
        <Meter done={cachedPartitions} of={partitions} />
        {formatCount(cachedPartitions)}/{formatCount(partitions)}
      </span>
    ),
  },
  amounts("Size", ({ executors }) => sum(executors, "bytes"), formatBytes),
  amounts("Records", ({ records, executors }) => records ?? sum(executors, "records")),
  amounts("Evictions", ({ evictions }) => evictions),
];

function Storage({ view: { rdds, application } }: { view: StorageView }): JSX.Element {
  const holdings = rdds.flatMap(({ executors }) => executors);
  const on = (id: string): Holding[] => holdings.filter(({ executor }) => executor === id);
  const executorColumns: Column<string>[] = [
    { title: "Executor", value: id => id, cell: id => <code>{id}</code> },
    amounts("Blocks", id => sum(on(id), "blocks")),
    amounts("Size", id => sum(on(id), "bytes"), formatBytes),
    amounts("Records", id => sum(on(id), "records")),
  ];
  return (
    <>
      <Heading title="Storage">
        {formatBytes(sum(holdings, "bytes"))} {application.endedMs ? "was cached when the application ended" : "cached"}
      </Heading>
      <Section title="Persisted RDDs">
        <Table
          columns={RDD_COLUMNS}
          rows={rdds}
          keyOf={({ node }) => node}
          empty={
            <>
              None. An RDD or a DataFrame shows here after <code>cache()</code> and an action.
            </>
          }
        />
      </Section>
      {holdings.length > 0 && (
        <Section title="By executor" note="Replicas are counted">
          <Table
            columns={executorColumns}
            keyOf={id => id}
            rows={[...new Set(holdings.map(({ executor }) => executor))].sort()}
          />
        </Section>
      )}
    </>
  );
}

export const StoragePage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<StorageView> path={path} tab="Storage">
    {view => <Storage view={view} />}
  </ApplicationFrame>
);
