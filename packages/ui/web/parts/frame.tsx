import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { ApplicationHead } from "../../src/views/shapes.ts";
import { applicationPath } from "../format.ts";
import { useLive } from "../live.ts";
import { Notice } from "./basics.tsx";

export const HOME_TITLES: Record<ApplicationHead["kind"], string> = {
  cluster: "Cluster",
  local: "Local mode",
  history: "History",
};

interface FrameProps {
  title?: string;
  problem?: string;
  trail?: ComponentChildren;
  tabs?: ComponentChildren;
  children?: ComponentChildren;
}

export function Frame({ title, problem, trail, tabs, children }: FrameProps): JSX.Element {
  useEffect(() => {
    document.title = title ? `${title} · hibana` : "hibana";
  }, [title]);
  return (
    <>
      <header class="top">
        <nav class="trail" aria-label="Path">
          <a class="brand" href="/">
            <img src="/assets/icon.svg" alt="" />
            hibana
          </a>
          {trail}
        </nav>
        <nav class="tabs" aria-label="Application">
          {tabs}
        </nav>
      </header>
      <main>
        <div class="problem" role="alert">
          {problem && <Notice tone="bad" title={problem} />}
        </div>
        {children}
      </main>
    </>
  );
}

const TABS = { Jobs: "", SQL: "/queries", Storage: "/storage", Logs: "/logs", Settings: "/settings" };

interface ApplicationFrameProps<View> {
  path: string;
  tab: keyof typeof TABS;
  /** For the browser's tab, if the page is not the tab's own. */
  title?(view: View): string;
  /** `base` is the path of the application's own page. */
  children(view: View, base: string): ComponentChildren;
}

/** Follows the data of one of an application's pages, and puts the application's tabs around it. */
export function ApplicationFrame<View extends ApplicationHead>(props: ApplicationFrameProps<View>): JSX.Element {
  const { data, problem } = useLive<View>(props.path);
  if (!data) return <Frame problem={problem} />;
  const { id, name } = data.application;
  const base = applicationPath(id);
  const trail = (
    <>
      <a href="/">{HOME_TITLES[data.kind]}</a>
      <a href={base}>{name}</a>
    </>
  );
  const tabs = Object.entries(TABS).map(([tab, suffix]) => (
    <a key={tab} href={base + suffix} aria-current={tab === props.tab ? "page" : undefined}>
      {tab}
    </a>
  ));
  return (
    <Frame title={`${props.title?.(data) ?? props.tab} · ${name}`} problem={problem} trail={trail} tabs={tabs}>
      {data.incomplete && (
        <Notice tone="warn" title="Some events are missing">
          They could not be stored when they happened, so counts may be low, and what has ended may be shown as running.
        </Notice>
      )}
      {props.children(data, base)}
    </Frame>
  );
}
