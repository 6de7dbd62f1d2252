// The only HTML that the server sends. Nothing of the user's is ever in it: the pages set that as text, from JSON.
import { createHash } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import { PACKAGE_ROOT } from "#base";

export interface Content {
  type: string;
  body: string;
  /** Directives of the content security policy that say what else than this server's files it may use. */
  sources?: string;
}

const readBuilt = (name: string): Promise<string> => fs.readFile(path.join(PACKAGE_ROOT, "dist/web", name), "utf8");

const page = (head: string, body: string): Content => ({
  type: "text/html; charset=utf-8",
  body: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hibana</title>
${head}
<body>${body}</body>
</html>
`,
});

export const APP_PAGE: Content = page(
  `<link rel="icon" href="/assets/icon.svg">
<link rel="stylesheet" href="/assets/app.css">
<script type="module" src="/assets/app.js"></script>`,
  "<noscript>These pages need JavaScript.</noscript>",
);

/** It holds its own script, style and icon, so that nothing has to be served to someone without the token. */
export async function loginPage(): Promise<Content> {
  const [script, style, svg] = await Promise.all(["login.js", "login.css", "icon.svg"].map(readBuilt));
  const icon = `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`;
  const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const content = page(
    `<link rel="icon" href="${icon}">
<style>${style}</style>
<script type="module">${script}</script>`,
    `<form class="login" method="post">
<h1><img src="${icon}" alt="">hibana</h1>
<p>Open the link that was printed in the terminal, or paste what <code>hibana token</code> prints.</p>
<label>Token <input type="password" autocomplete="off" required autofocus></label>
<button>Log in</button>
<p role="alert"></p>
</form>`,
  );
  return { ...content, sources: `script-src ${hashOf(script)}; style-src ${hashOf(style)}; img-src data:` };
}

const ASSET_TYPES = new Map([
  ["/assets/app.js", "text/javascript; charset=utf-8"],
  ["/assets/app.css", "text/css; charset=utf-8"],
  ["/assets/icon.svg", "image/svg+xml"],
]);

export async function assetAt(pathname: string): Promise<Content | undefined> {
  const type = ASSET_TYPES.get(pathname);
  return type ? { type, body: await readBuilt(path.basename(pathname)) } : undefined;
}
