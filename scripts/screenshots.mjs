// Pictures of every page, light and dark, wide and narrow: node scripts/screenshots.mjs FOLDER [light|dark]
// docs/job-page.png is job-light-wide.png.
import path from "node:path";
import { launchBrowser, loggedInPage } from "../test/support/browser.mjs";
import { eventually, startCluster } from "../test/support/cluster.mjs";

const [folder, scheme] = process.argv.slice(2);
const schemes = scheme ? [scheme] : ["light", "dark"];
const cluster = await startCluster({ executors: 2, cores: 2 });
const browser = await launchBrowser();
try {
  const headers = { authorization: `Bearer ${cluster.token}` };
  const api = async route => (await fetch(`${cluster.uiUrl}/api/v1${route}`, { headers })).json();
  await cluster.run(["submit", path.join(import.meta.dirname, "../examples/pi.ts")]).done;
  const awkward = path.join(import.meta.dirname, "screenshots-subject.mjs");
  await cluster.run(["submit", "--deploy-mode", "cluster", "--id", "report", awkward, cluster.folder]).done;
  await cluster.run(["logs", "--follow", "report"]).done;
  const failed = "/applications/report";
  const longJob = `${failed}/jobs/${(await api(failed)).jobs.at(-1).id}`;
  const { jobs } = await api(`${failed}/queries/2`);
  const { stages } = await api(`${failed}/queries/1`);
  const program = path.join(import.meta.dirname, "../test/monitoring/orders.mjs");
  const { stdout } = await cluster.run(["submit", "--deploy-mode", "cluster", "--name", "nightly-orders", program])
    .done;
  const base = `/applications/${stdout.trim()}`;
  await eventually(async () => (await api(base)).jobs[3]?.tasks.succeeded >= 7);
  const pages = {
    cluster: "/",
    application: base,
    job: `${base}/jobs/2`,
    "job-running": `${base}/jobs/3`,
    "stage-failures": `${base}/stages/0`,
    "stage-skew": `${base}/stages/${(await api(`${base}/jobs/2`)).findings[0].stage}`,
    storage: `${base}/storage`,
    logs: `${base}/logs`,
    settings: `${base}/settings`,
    "long-application": failed,
    "long-job": longJob,
    "long-stage": `${failed}/stages/${(await api(longJob)).stages.find(({ tasks }) => tasks.failed).id}`,
    "long-storage": `${failed}/storage`,
    "long-logs": `${failed}/logs`,
    queries: `${failed}/queries`,
    query: `${failed}/queries/1`,
    "query-job": `${failed}/jobs/${jobs.at(-1).id}`,
    "query-stage": `${failed}/stages/${stages[0].id}`,
    "query-skew": `${failed}/queries/2`,
    "query-failed": `${failed}/queries/3`,
    login: "/",
  };
  const page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
  for (const [name, route] of Object.entries(pages)) {
    // A live page that loses its cookie reloads itself, which would abort the next visit.
    if (name === "login") await page.goto("about:blank").then(() => page.context().clearCookies());
    for (const [shape, width] of Object.entries({ wide: 1280, narrow: 390 })) {
      await page.setViewportSize({ width, height: 600 });
      await page.goto(route, { waitUntil: "networkidle" });
      for (const colorScheme of schemes) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: path.join(folder, `${name}-${colorScheme}-${shape}.png`), fullPage: true });
      }
    }
  }
} finally {
  await browser.close();
  await cluster.stop();
}
