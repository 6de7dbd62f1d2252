import type { JSX } from "preact";
import type { StageOperator, StageOutline } from "#plan";
import type { Finding, JobView, StageSummary } from "../../src/views/shapes.ts";
import { formatCount, formatDuration, plural } from "../format.ts";
import { Badge, Meter, Site, toneOf } from "./basics.tsx";
import { Graph, type GraphBox } from "./graph.tsx";
import type { Arrow } from "./graph-layout.ts";

const MAX_BOXES = 200;
const MAX_ROWS = 9;
/** In a job of more stages than this, each shows fewer operators. */
const MANY_STAGES = 12;
const MAX_ROWS_OF_MANY = 3;

const MARKS: Record<Finding["kind"], string> = {
  skew: "skewed",
  "slow-task": "slow",
  spill: "spills",
  repeated: "repeated",
  "few-partitions": "few tasks",
  "many-partitions": "tiny tasks",
};

interface Drawn {
  outline: StageOutline;
  /** A skipped stage has none. */
  stage?: StageSummary;
  findings: Finding[];
}

const findingAbout = ({ node }: StageOperator, findings: Finding[]): Finding | undefined =>
  findings.find(({ operator }) => operator?.node === node);

/** The last operators, and those that findings name. The line for the others takes a row too. */
function rowsOf({ outline, findings }: Drawn, maxRows: number): { shown: StageOperator[]; omitted: number } {
  const { operators, omittedOperators } = outline;
  const isNamed = (operator: StageOperator): number => Number(findingAbout(operator, findings) !== undefined);
  const fitsWhole = omittedOperators === 0 && operators.length <= maxRows;
  const kept = fitsWhole ? operators : operators.toSorted((a, b) => isNamed(a) - isNamed(b)).slice(1 - maxRows);
  const shown = operators.filter(operator => kept.includes(operator));
  return { shown, omitted: omittedOperators + operators.length - shown.length };
}

/** An action such as `top` has an operator of its own already, and a query's has a step. */
function showsAction({ outline, stage }: Drawn): boolean {
  const last = outline.operators.at(-1)!;
  if (outline.writes !== undefined || stage?.query !== undefined) return false;
  return !(last.label === stage?.label && last.callSite === stage.callSite);
}

export function Operator({ operator, findings }: { operator: StageOperator; findings: Finding[] }): JSX.Element {
  const { label, name, callSite, persisted, role } = operator;
  const finding = findingAbout(operator, findings);
  return (
    <li
      class={finding ? `${role} marked` : role}
      title={role === "bypassed" ? "Not run: what follows it is cached" : undefined}
    >
      <span class="label">{name ?? label}</span>
      {finding && <Badge status={MARKS[finding.kind]} tone="warn" />}
      {!finding && persisted && role !== "bypassed" && <Badge status={role === "from-cache" ? "cached" : "caches"} />}
      <Site at={callSite} />
    </li>
  );
}

function boxOf(drawn: Drawn, maxRows: number, base: string): GraphBox {
  const { stage, outline, findings } = drawn;
  const { shown, omitted } = rowsOf(drawn, maxRows);
  const status = stage?.status ?? "skipped";
  const name = stage ? `Stage ${stage.id}` : "Earlier stage";
  const ofWholeStage = findings.find(({ operator }) => !operator);
  const content = (
    <>
      <div class="box-title">
        <strong>{name}</strong>
        {ofWholeStage && <Badge status={MARKS[ofWholeStage.kind]} tone="warn" />}
        {stage?.recomputed && <Badge status="recomputed" />}
        {!(stage?.recomputed && status === "succeeded") && <Badge status={status} />}
      </div>
      <div class="box-figures">
        {stage ? (
          <>
            {formatCount(stage.tasks.succeeded)}/{formatCount(stage.tasks.wanted)}
            <Meter done={stage.tasks.succeeded} busy={stage.tasks.running} of={stage.tasks.wanted} />
            {stage.durationMs > 0 && formatDuration(stage.durationMs)}
          </>
        ) : (
          `${plural(outline.partitions, "task")} not needed again`
        )}
      </div>
      <ol class="operators">
        {omitted > 0 && <li class="faint">{plural(omitted, "other operator")}</li>}
        {shown.map(operator => (
          <Operator key={operator.node} operator={operator} findings={findings} />
        ))}
        {stage && showsAction(drawn) && (
          <li class="action">
            <span class="label">{stage.label}</span>
            <Site at={stage.callSite} />
          </li>
        )}
      </ol>
    </>
  );
  return {
    key: stage?.id ?? `skipped ${outline.writes}`,
    class: `${status} ${toneOf(status)}${findings.length > 0 ? " marked" : ""}`,
    href: stage && `${base}/stages/${stage.id}`,
    short: String(stage?.id ?? "–"),
    title: [`${name}: ${status}`, ...findings.map(({ title }) => title)].join(". "),
    content,
  };
}

/** A job's stages. Each arrow is a shuffle. It opens at the stage that failed, that runs, or that is worst. */
export function Dag({ view: { stages, skipped, findings }, base }: { view: JobView; base: string }): JSX.Element {
  // A shuffle's id is above those of all that lead to it.
  const rank = ({ outline }: Drawn): number => outline.writes ?? Number.MAX_SAFE_INTEGER;
  const all: Drawn[] = [
    ...skipped.map(outline => ({ outline, findings: [] })),
    ...stages.map(stage => ({ outline: stage.outline, stage, findings: findings.filter(f => f.stage === stage.id) })),
  ].sort((a, b) => rank(a) - rank(b));
  const foremost =
    stages.find(({ status, tasks }) => status === "failed" && tasks.failed > 0) ??
    stages.find(({ status }) => status === "running") ??
    stages.find(({ id }) => id === findings[0]?.stage);
  const opensAt = foremost ? all.findIndex(({ stage }) => stage === foremost) : 0;
  const start = Math.max(0, Math.min(opensAt - (opensAt % (MAX_BOXES / 2)), all.length - MAX_BOXES));
  const drawn = all.slice(start, start + MAX_BOXES);
  const arrows = drawn.flatMap(({ outline: { writes } }, from) =>
    drawn.flatMap(({ outline }, to): Arrow[] => (outline.reads.includes(writes!) ? [[from, to]] : [])),
  );
  const maxRows = all.length > MANY_STAGES ? MAX_ROWS_OF_MANY : MAX_ROWS;
  return (
    <>
      <Graph boxes={drawn.map(each => boxOf(each, maxRows, base))} arrows={arrows} opensAt={opensAt - start} />
      {all.length > drawn.length && (
        <p class="empty">
          Only {MAX_BOXES} of the {formatCount(all.length)} stages are drawn.
        </p>
      )}
    </>
  );
}
