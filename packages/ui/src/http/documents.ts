// The only HTML that the server sends. Nothing of the user's is ever in it: the pages set that as text, from JSON.
import fs from "node:fs/promises";
import path from "node:path";
import { PACKAGE_ROOT } from "#plan";

export interface Content {
  type: string;
  body: string | Buffer;
}

const page = (script: string, body: string): Content => ({
  type: "text/html; charset=utf-8",
  body: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hibana</title>
<link rel="icon" href="/assets/icon.svg">
<link rel="stylesheet" href="/assets/app.css">
<script type="module" src="/assets/${script}"></script>
<body>${body}</body>
</html>
`,
});

export const APP_PAGE: Content = page("app.js", "<noscript>These pages need JavaScript.</noscript>");

export const LOGIN_PAGE: Content = page(
  "login.js",
  `<form class="login" method="post">
<h1><img src="/assets/icon.svg" alt="">hibana</h1>
<p>Open the link that was printed in the terminal, or paste what <code>hibana token</code> prints.</p>
<label>Token <input type="password" autocomplete="off" required autofocus></label>
<button>Log in</button>
<p role="alert"></p>
</form>`,
);

const ASSET_TYPES = new Map([
  ["/assets/app.js", "text/javascript; charset=utf-8"],
  ["/assets/login.js", "text/javascript; charset=utf-8"],
  ["/assets/app.css", "text/css; charset=utf-8"],
  ["/assets/icon.svg", "image/svg+xml"],
]);

export async function assetAt(pathname: string): Promise<Content | undefined> {
  const type = ASSET_TYPES.get(pathname);
  if (!type) return undefined;
  return { type, body: await fs.readFile(path.join(PACKAGE_ROOT, "dist/web", path.basename(pathname))) };
}
