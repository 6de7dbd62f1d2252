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
  const awkward = path.join(import.meta.dirname, "long-names-and-thirty-stages-that-end-in-a-failure.mjs");
  await cluster.run(["submit", "--deploy-mode", "cluster", "--id", "failed", awkward]).done;
  await cluster.run(["logs", "--follow", "failed"]).done;
  const failed = "/applications/failed";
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
    "long-job": `${failed}/jobs/0`,
    "long-stage": `${failed}/stages/${(await api(`${failed}/jobs/0`)).stages.find(({ tasks }) => tasks.failed).id}`,
    "long-storage": `${failed}/storage`,
    "long-logs": `${failed}/logs`,
    login: "/",
  };
  const page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
  for (const [name, route] of Object.entries(pages)) {
    if (name === "login") await page.context().clearCookies();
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
