import { once } from "node:events";
import http2 from "node:http2";
import { setImmediate } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { expect, onTestFinished, test, vi } from "vitest";
import { answering, CallError, prepareEndpoint, proofOf, serve, streaming, WINDOW_BYTES } from "#protocol";
import { CONNECTION_SETTINGS, DAEMON_SETTINGS, readSettings } from "#settings";
import { startProxy } from "../../../test/support/network.mjs";
import { answerFetches, PeerClient } from "../src/daemon/fetch.ts";

const TOKEN = "the-token-of-this-test";
const MB = Buffer.alloc(2 ** 20, 7);

/** A peer behind a proxy. `answer` is given the number that a request names. */
async function peer(answer: (count: number) => Iterable<Uint8Array>, { id = "exec-a", timeout = "30s" } = {}) {
  const given = { "hibana.token": TOKEN, "spark.network.timeout": timeout };
  const settings = readSettings({ ...CONNECTION_SETTINGS, ...DAEMON_SETTINGS }, given, {});
  const server = await serve(await prepareEndpoint(settings), 0);
  const calls = { count: 0 };
  server.provide("Executor", {
    Prove: answering(({ request }: any) => ({ mac: proofOf(TOKEN, id, request.nonce) })),
    Fetch: streaming((call: any) => {
      calls.count++;
      return answerFetches(call, async function* ({ items }) {
        yield* answer(items[0].part);
      });
    }),
  });
  const proxy = await startProxy({ target: server.port });
  const client = new PeerClient(settings);
  onTestFinished(() => {
    for (const part of [client, proxy, server]) part.close();
  });
  const info = { id: "exec-a", address: `127.0.0.1:${proxy.port}`, cores: 1, memoryBytes: 1 };
  const fetch = (part: number, signal = new AbortController().signal) =>
    client.fetch(info, { application: "app", items: [{ kind: "part", name: "b", part }] }, signal);
  return { fetch, proxy, calls, port: server.port };
}

async function lengthOf(chunks: AsyncIterable<Uint8Array>) {
  let length = 0;
  for await (const chunk of chunks) length += chunk.length;
  return length;
}

const megabytes = (count: number) => Array(count).fill(MB);

test("fetches one after another share one call", async () => {
  const { fetch, calls } = await peer(count => [Buffer.alloc(count)]);
  for (let i = 0; i < 20; i++) expect(await lengthOf(fetch(i))).toBe(i);
  expect(calls.count).toBe(1);
});

test("many large fetches at once fit on one connection", async () => {
  const { fetch, proxy } = await peer(megabytes);
  const lengths = await Promise.all(Array.from({ length: 16 }, () => lengthOf(fetch(8))));
  expect(lengths).toEqual(Array(16).fill(8 * MB.length));
  expect(proxy.connections).toBe(1);
});

test("a fetch that exhausts its connection is tried again on a new one", async () => {
  let tries = 0;
  const { fetch, proxy } = await peer(count => {
    if (tries++ === 0) throw new CallError(status.RESOURCE_EXHAUSTED, "Bandwidth exhausted");
    return megabytes(count);
  });
  expect(await lengthOf(fetch(1))).toBe(MB.length);
  expect(proxy.connections).toBe(2);
});

test("fetches that one cut connection fails together all go on over the next", async () => {
  const { fetch, proxy } = await peer(megabytes);
  await lengthOf(fetch(1));
  proxy.frozen = true;
  const lengths = Promise.all(Array.from({ length: 8 }, () => lengthOf(fetch(1))));
  await setImmediate();
  proxy.cut();
  proxy.frozen = false;
  expect(await lengths).toEqual(Array(8).fill(MB.length));
});

test("streams past those that are kept are ended, so that the server has no resets to count", async () => {
  const { fetch, proxy } = await peer(count => [Buffer.alloc(count)]);
  for (let round = 0; round < 20; round++) await Promise.all(Array.from({ length: 80 }, () => lengthOf(fetch(1))));
  expect(proxy.connections).toBe(1);
});

test("a paused reader holds the sender back, gets everything in order later, and by leaving wakes it", async () => {
  const senders: { sent: number; ended: boolean }[] = [];
  const { fetch } = await peer(function* (count) {
    const sender = { sent: 0, ended: false };
    senders.push(sender);
    try {
      while (sender.sent < count) yield Buffer.alloc(2 ** 18, sender.sent++);
    } finally {
      sender.ended = true;
    }
  });
  const [resumed, left] = [fetch(200), fetch(200)].map(chunks => chunks[Symbol.asyncIterator]());
  await Promise.all([resumed.next(), left.next()]);
  // Long enough for an unchecked sender to have finished.
  await lengthOf(fetch(200));
  expect(Math.max(senders[0].sent, senders[1].sent)).toBeLessThan(100);
  for (let i = 1; i < 200; i++) expect((await resumed.next()).value[0]).toBe(i);
  await left.return!();
  await vi.waitUntil(() => senders.every(({ ended }) => ended), 30_000);
});

test("a fetch from a peer that vanishes without closing its socket ends", async () => {
  const { fetch, proxy } = await peer(megabytes, { timeout: "1s" });
  const chunks = fetch(1000)[Symbol.asyncIterator]();
  await chunks.next();
  proxy.frozen = true;
  await expect(lengthOf({ [Symbol.asyncIterator]: () => chunks })).rejects.toThrow("Cannot fetch from exec-a");
});

test("aborting ends a fetch from a silent peer at once, connected or not", async () => {
  for (const connected of [true, false]) {
    const { fetch, proxy } = await peer(megabytes, { timeout: "10min" });
    if (connected) await lengthOf(fetch(1));
    proxy.frozen = true;
    await expect(lengthOf(fetch(1, AbortSignal.timeout(20)))).rejects.toMatchObject({ name: "TimeoutError" });
  }
});

test("an address that turns out to be someone else's is never asked for blocks", async () => {
  const { fetch, calls } = await peer(megabytes, { id: "exec-other" });
  await expect(lengthOf(fetch(1))).rejects.toThrow("what listens there is not exec-a");
  expect(calls.count).toBe(0);
});

test("a server gives its clients a wide window, for the stream and for the connection", async () => {
  const { port } = await peer(megabytes);
  const session = http2.connect(`http://127.0.0.1:${port}`).on("error", () => {});
  onTestFinished(() => session.destroy());
  const [settings] = await once(session, "remoteSettings");
  await new Promise(resolve => session.ping(resolve));
  expect([settings.initialWindowSize, session.state.remoteWindowSize]).toEqual([WINDOW_BYTES, WINDOW_BYTES]);
});
