// Pictures of every page, light and dark, wide and narrow: node test/monitoring/screenshots.mjs FOLDER
// docs/job-page.png is job-light-wide.png.
import path from "node:path";
import { launchBrowser, loggedInPage } from "../support/browser.mjs";
import { eventually, startCluster } from "../support/cluster.mjs";

const folder = process.argv[2];
const cluster = await startCluster({ executors: 2, cores: 2 });
const browser = await launchBrowser();
try {
  const headers = { authorization: `Bearer ${cluster.token}` };
  const api = async route => (await fetch(`${cluster.uiUrl}/api/v1${route}`, { headers })).json();
  await cluster.run(["submit", path.join(import.meta.dirname, "../../examples/pi.ts")]).done;
  const program = path.join(import.meta.dirname, "orders.mjs");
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
    login: "/",
  };
  const page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
  for (const [name, route] of Object.entries(pages)) {
    if (name === "login") await page.context().clearCookies();
    for (const [shape, width] of Object.entries({ wide: 1280, narrow: 400 })) {
      await page.setViewportSize({ width, height: 600 });
      await page.goto(route, { waitUntil: "networkidle" });
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: path.join(folder, `${name}-${colorScheme}-${shape}.png`), fullPage: true });
      }
    }
  }
} finally {
  await browser.close();
  await cluster.stop();
}
