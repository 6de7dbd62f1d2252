import type { JSX } from "preact";
import type { CompilerNote } from "../../src/views/shapes.ts";
import { Section, Site } from "./basics.tsx";
import { amounts, type Column, Table } from "./table.tsx";

function Outcome({ note: { compiled, reason, line, advice } }: { note: CompilerNote }): JSX.Element {
  if (!reason) return <>{compiled ? "Yes" : "No"}</>;
  const pieces = (text: string): (string | JSX.Element)[] =>
    text.split("`").map((piece, index) => (index % 2 ? <code>{piece}</code> : piece));
  return (
    <>
      {compiled ? "Partly" : "No"}, because {pieces(reason)}. <Site at={line} />
      {advice && <div class="faint">{pieces(advice)}</div>}
    </>
  );
}

const COLUMNS: Column<CompilerNote>[] = [
  {
    title: "Operator",
    kind: "prose",
    cell: ({ label, part, callSite }) => (
      <>
        {part === "totals" ? `${label}'s totals` : label} <Site at={callSite} />
      </>
    ),
  },
  { title: "Compiled", kind: "prose", cell: note => <Outcome note={note} /> },
  amounts("Records into the compiled loop", ({ records }) => records),
  amounts("Fell back to your functions", ({ misses }) => misses),
];

export const CompilerNotes = ({ notes }: { notes: CompilerNote[] }): JSX.Element | null =>
  notes.length === 0 ? null : (
    <Section title="Compiler">
      <Table columns={COLUMNS} rows={notes} keyOf={note => notes.indexOf(note)} />
    </Section>
  );
