// Debian's Chromium and Firefox, without a window.
import { chromium } from "playwright-core";

export function launchBrowser() {
  // It may resolve no name, so it can reach nothing but the loopback servers that it is sent to.
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args });
}

/** Through Puppeteer, since Playwright needs a Firefox of its own making. It too may resolve no name. */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const extraPrefsFirefox = { "network.dns.disabled": true, "network.proxy.type": 0 };
  return launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 120_000 });
}

/** A page that has logged in through the form. `page.problems` gathers its script errors and foreign requests. */
export async function loggedInPage(browser, url, token, options = {}) {
  const page = await browser.newPage({ baseURL: url, ...options });
  page.problems = [];
  page.on("pageerror", error => page.problems.push(error.message));
  page.on("console", line => /Content Security Policy/.test(line.text()) && page.problems.push(line.text()));
  page.on("request", request => request.url().startsWith(url) || page.problems.push(request.url()));
  await page.goto("/");
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByRole("region", { name: "Applications" }).waitFor();
  return page;
}
