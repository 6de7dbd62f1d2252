import { type ComponentChildren, type Context, createContext, type JSX } from "preact";
import type { Progress } from "../../src/views/shapes.ts";
import { formatCount } from "../format.ts";

type Tone = "good" | "busy" | "warn" | "bad" | "quiet";

const TONES: Record<string, Tone> = {
  alive: "good",
  succeeded: "good",
  finished: "good",
  cached: "good",
  running: "busy",
  waiting: "warn",
  draining: "warn",
  recomputed: "warn",
  failed: "bad",
  lost: "bad",
};

export const toneOf = (status: string): Tone => TONES[status] ?? "quiet";

export const Badge = ({ status, tone = toneOf(status) }: { status: string; tone?: Tone }): JSX.Element => (
  <span class={`badge ${tone}`}>{status}</span>
);

export const Site = ({ at }: { at?: string }): JSX.Element | null => (at ? <code class="site">{at}</code> : null);

interface HeadingProps {
  title: ComponentChildren;
  status?: string;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, status, action, children }: HeadingProps): JSX.Element {
  return (
    <div class="heading">
      <h1>{title}</h1>
      {status && <Badge status={status} />}
      {action}
      <p>{children}</p>
    </div>
  );
}

export const slugOf = (title: string): string => title.toLowerCase().replace(/\W+/g, "-");

/** Tells the parameters of one section's table from another's. */
export const SectionName: Context<string> = createContext("");

export function Section(props: { title: string; note?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.note && <span>{props.note}</span>}
      </header>
      <div class="card">
        <SectionName.Provider value={slugOf(props.title)}>{props.children}</SectionName.Provider>
      </div>
    </section>
  );
}

export function Figures({ figures }: { figures: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Notice(props: { tone: Tone; title: ComponentChildren; children?: ComponentChildren }): JSX.Element {
  return (
    <aside class={`notice ${props.tone}`}>
      <strong>{props.title}</strong>
      {props.children && <div>{props.children}</div>}
    </aside>
  );
}

export function Meter({ done, busy = 0, of }: { done: number; busy?: number; of: number }): JSX.Element {
  const width = (part: number): { width: string } => ({ width: `${of > 0 ? Math.min(100, (100 * part) / of) : 0}%` });
  return (
    <span class="meter">
      <span class="good" style={width(done)} />
      <span class="busy" style={width(busy)} />
    </span>
  );
}

export function TaskProgress({ tasks }: { tasks: Progress }): JSX.Element {
  return (
    <span class="progress">
      <Meter done={tasks.succeeded} busy={tasks.running} of={tasks.wanted} />
      {formatCount(tasks.succeeded)}/{formatCount(tasks.wanted)}
      {tasks.failed > 0 && <span class="bad">{formatCount(tasks.failed)} failed</span>}
      {tasks.lost > 0 && <span class="warn">{formatCount(tasks.lost)} lost</span>}
      {tasks.redone > 0 && <span class="warn">{formatCount(tasks.redone)} redone</span>}
    </span>
  );
}

export function StackTrace({ error }: { error: { name: string; message: string; stack?: string } }): JSX.Element {
  const { name, message, stack } = error;
  return <pre>{stack?.includes(message) ? stack : [`${name}: ${message}`, stack ?? []].flat().join("\n")}</pre>;
}
