// Each page's path is also that of its data below /api/v1. Links are ordinary ones, so the browser does the routing.

import { type JSX, render } from "preact";
import { takeLoginCode } from "./login-code.ts";
import { ApplicationPage } from "./pages/application.tsx";
import { ClusterPage } from "./pages/cluster.tsx";
import { JobPage } from "./pages/job.tsx";
import { LogsPage } from "./pages/logs.tsx";
import { QueriesPage, QueryPage } from "./pages/queries.tsx";
import { SettingsPage } from "./pages/settings.tsx";
import { StagePage } from "./pages/stage.tsx";
import { StoragePage } from "./pages/storage.tsx";
import { restoreScroll } from "./reader.ts";

const PAGES: [RegExp, (props: { path: string }) => JSX.Element][] = [
  [/^\/$/, ClusterPage],
  [/\/jobs\/\d+$/, JobPage],
  [/\/queries\/\d+$/, QueryPage],
  [/^\/applications\/[^/]+\/queries$/, QueriesPage],
  [/\/stages\/\d+$/, StagePage],
  [/^\/applications\/[^/]+\/storage$/, StoragePage],
  [/^\/applications\/[^/]+\/logs$/, LogsPage],
  [/^\/applications\/[^/]+\/settings$/, SettingsPage],
  [/^\/applications\/[^/]+$/, ApplicationPage],
];

// A browser that is logged in already has no need of the code, but nobody else should be able to use it.
const code = takeLoginCode();
if (code) void fetch("/login", { method: "POST", body: code });

restoreScroll();
const path = location.pathname;
const Page = PAGES.find(([pattern]) => pattern.test(path))?.[1];
if (Page) render(<Page path={path} />, document.body);
else location.replace("/");
