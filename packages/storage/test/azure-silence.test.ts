import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { chunksOf } from "../src/index.ts";
import { filesOf } from "./connect.ts";

vi.mock("../src/stores/limits.ts", async original => ({ ...(await original()), SILENCE_TIMEOUT_MS: 300 }));

test("a request that Azure leaves unanswered is sent again, and a download that goes silent is resumed", async () => {
  let requests = 0;
  const server = http.createServer(({ headers }, response) => {
    if (requests++ === 0) return;
    const rest = "abcd".slice(Number(/\d+/.exec(headers["x-ms-range"])));
    response.writeHead(206, { "content-length": rest.length, etag: '"1"' });
    if (rest === "abcd") response.write("ab");
    else response.end(rest);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const path = "abfss://lake@acme.dfs.core.windows.net/file";
  const files = await filesOf(path, { "hibana.azure.endpoint": `http://127.0.0.1:${server.address().port}` });
  expect(await text(chunksOf(files.open({ path, size: 4, version: '"1"' }).range(0, 4)))).toBe("abcd");
});
