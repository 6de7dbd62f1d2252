import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { setImmediate } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { resolveSession } from "#settings";
import { S3_STORE } from "../src/s3/connect.ts";
import { interruptEachStep, read, save, staged } from "./interruptions.ts";
import { answer, refusal, startMockS3 } from "./mock-s3.ts";

const OUT = "s3://lake/out";

async function started() {
  const store = await startMockS3();
  return { store, files: await store.connect() };
}

test("a dynamic overwrite that stops at any step leaves the old output or the new", async () => {
  const outcomes = await interruptEachStep((await started()).files, "s3://lake", "overwrite-partitions");
  expect(outcomes.join(" ")).toMatch(/^(old ){2,}(new ?){2,}$/);
});

describe("programs that share a path", () => {
  const partsOf = (writer: string, count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`part-0000${i}`, `${writer}${i}`]));

  test("do not mix their overwrites", async () => {
    const { store, files } = await started();
    const outputs = [partsOf("a", 5), partsOf("b", 2), partsOf("c", 3)];
    await Promise.all(outputs.map(async parts => save(await store.connect(), OUT, "overwrite", parts)));
    const found = await read(files, OUT);
    expect(outputs.map(Object.values)).toContainEqual(found);
    expect(store.keys()).toHaveLength(found.length + 1);
  });

  test.each([
    ["Copy", 1],
    ["List", 3],
  ])("do not mix when one is held up at a %s until the other has taken over and saved", async (name, nth) => {
    const { store, files } = await started();
    const impatient = { ...files, commitPatienceMs: 0 };
    const { pending, parts } = await staged(impatient, OUT, "overwrite", partsOf("a", 2));
    let seen = 0;
    store.before = async call => {
      if (call.name === name && ++seen === nth) await save(impatient, OUT, "overwrite", partsOf("b", 4));
    };
    await pending.commit(parts).finally(() => pending.close());
    expect(await read(files, OUT)).toEqual(["b0", "b1", "b2", "b3"]);
    expect(store.keys()).toHaveLength(5);
  });

  test("in the default mode, one is refused though the other commits just before its journal", async () => {
    const { store, files } = await started();
    store.before = async ({ name, key }) => {
      if (name !== "Put" || key !== "out/_COMMITTING") return;
      store.before = () => {};
      await save(files, OUT, "error", partsOf("b", 1));
    };
    await expect(save(files, OUT, "error", partsOf("a", 2))).rejects.toThrow(/already exists/);
    expect(store.keys()).toEqual(["out/_SUCCESS", "out/part-00000"]);
    expect(await read(files, OUT)).toEqual(["b0"]);
  });

  test("a listing that an overwrite crosses between two pages is made again", async () => {
    const { store, files } = await started();
    await save(files, OUT, "error", partsOf("a", 3));
    store.pageSize = 2;
    store.before = async ({ query }) => {
      if (!query.has("delimiter") || !query.has("continuation-token")) return;
      store.before = () => {};
      await save(files, OUT, "overwrite", partsOf("b", 2));
    };
    expect(await read(files, OUT)).toEqual(["b0", "b1"]);
  });
});

test("a commit that cannot finish says how to get out, and both ways work", async () => {
  const { store, files } = await started();
  for (const mendsCause of [true, false]) {
    store.before = ({ name }) => (name === "Copy" ? refusal(400, "KMS.Disabled", "The key is disabled.") : undefined);
    const message = /cannot be finished.*The key is disabled.*remove s3:\/\/lake\/out\/_COMMITTING and overwrite/s;
    await expect(save(files, OUT, "overwrite", { "part-00000": "stuck" })).rejects.toThrow(message);
    await expect(read(files, OUT)).rejects.toThrow(message);
    store.before = () => {};
    if (!mendsCause) {
      store.objects.delete("out/_COMMITTING");
      await save(files, OUT, "overwrite", { "part-00000": "again" });
    }
    expect(await read(files, OUT)).toEqual([mendsCause ? "stuck" : "again"]);
  }
});

test.each(["error", "append"] as const)("a journal whose answer is lost commits once in the mode %s", async mode => {
  const { store, files } = await started();
  store.before = call => {
    if (!call.headers["if-none-match"]) return;
    store.before = () => {};
    store.handle(call);
    return refusal(500, "InternalError");
  };
  await save(files, OUT, mode, { "part-00000": "once" });
  expect(await read(files, OUT)).toEqual(["once"]);
});

test("a folder whose listing begins with an empty page exists", async () => {
  const { store, files } = await started();
  store.put("out/old.txt", "precious");
  store.before = ({ name, query }) =>
    name === "List" && !query.has("continuation-token")
      ? answer({ IsTruncated: true, NextContinuationToken: "!" })
      : undefined;
  await expect(save(files, OUT, "error", { "part-00000": "new" })).rejects.toThrow(/already exists/);
  expect(await read(files, OUT)).toEqual(["precious"]);
});

test("the objects that mark folders are not files, but other empty ones are", async () => {
  const { store, files } = await started();
  for (const key of ["out", "out/", "out/y=1", "out/y=1_$folder$", "out/y=1/empty", "alone"]) store.put(key, "");
  store.put("out/y=1/a", "row");
  expect(await read(files, OUT)).toEqual(["", "row"]);
  expect(await read(files, "s3://lake/alone")).toEqual([""]);
});

test("a deep table is listed with fewer requests at once than there are sockets", async () => {
  const { store, files } = await started();
  for (let i = 0; i < 144; i++) store.put(`out/a=${i % 12}/b=${i}/part`, "");
  let [running, most] = [0, 0];
  store.before = async ({ name }) => {
    if (name !== "List") return;
    most = Math.max(most, ++running);
    for (let turn = 0; turn < 100; turn++) await setImmediate();
    running--;
  };
  expect(await read(files, OUT)).toHaveLength(144);
  expect(most).toBeGreaterThan(16);
  expect(most).toBeLessThan(50);
});

test("an object that was uploaded in parts is moved by a store that copies none", async () => {
  const { store, files } = await started();
  store.put("from", "large", undefined, "digest-2");
  store.before = ({ name }) => (name === "CopyPart" ? refusal(400, "NotImplemented") : undefined);
  await files.move("s3://lake/from", "s3://lake/to");
  expect([await read(files, "s3://lake/to"), store.uploads.size]).toEqual([["large"], 0]);
});

test("a bucket that demands a digest gets one", async () => {
  const { store, files } = await started();
  store.before = ({ name, headers, body }) =>
    name === "Put" && headers["content-md5"] !== createHash("md5").update(body).digest("base64")
      ? refusal(400, "InvalidRequest", "Content-MD5 is required with Object Lock")
      : undefined;
  await save(files, OUT, "error", { "part-00000": "kept" });
  expect(await read(files, OUT)).toEqual(["kept"]);
});

test("every page of unfinished uploads is aborted with its folder", async () => {
  const { store, files } = await started();
  store.pageSize = 2;
  for (const key of ["out/1", "out/2", "out/3", "out/4", "out/5", "other"]) store.uploads.set(key, { key, parts: [] });
  await files.remove({ kind: "folder", path: OUT });
  expect([...store.uploads.keys()]).toEqual(["other"]);
});

test("a store's message is left out where it may quote credentials", async () => {
  const { store, files } = await started();
  store.before = () => refusal(400, "AuthorizationHeaderMalformed", "Credential=MARK is wrong");
  await expect(files.list(OUT)).rejects.toThrow(
    /answers 400 AuthorizationHeaderMalformed. Check the endpoint and the region.$/,
  );
});

describe("an endpoint", () => {
  test("with no scheme is plain HTTP when TLS is off", async () => {
    const store = await startMockS3();
    store.put("out", "plain");
    expect(
      await read(
        await store.connect({
          "spark.hadoop.fs.s3a.endpoint": store.host,
          "spark.hadoop.fs.s3a.connection.ssl.enabled": false,
        }),
        OUT,
      ),
    ).toEqual(["plain"]);
  });

  // No request is made.
  test.each([
    ["s3.eu-west-1.amazonaws.com", "eu-west-1"],
    ["https://s3-us-gov-west-1.amazonaws.com", "us-gov-west-1"],
    ["s3.dualstack.ap-south-1.amazonaws.com", "ap-south-1"],
    ["s3.cn-north-1.amazonaws.com.cn", "cn-north-1"],
  ])("such as %s gives the region", async (endpoint, region) => {
    const { target } = await S3_STORE.find(
      "s3://lake",
      resolveSession({ "spark.hadoop.fs.s3a.endpoint": endpoint }, {}),
    );
    expect(target.region).toBe(region);
  });

  test("of HTTPS is reached through HTTPS_PROXY", async () => {
    const store = await startMockS3();
    const asked: string[] = [];
    const proxy = http.createServer().on("connect", (request, socket) => {
      asked.push(request.url);
      socket.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ["no_proxy", "NO_PROXY", "npm_config_no_proxy"]) vi.stubEnv(name, "");
    for (const name of ["https_proxy", "npm_config_https_proxy"])
      vi.stubEnv(name, `http://127.0.0.1:${proxy.address().port}`);
    await expect((await store.connect({ "spark.hadoop.fs.s3a.endpoint": store.host })).list(OUT)).rejects.toThrow(
      /Cannot list/,
    );
    expect(asked).toContain(store.host);
  });
});
