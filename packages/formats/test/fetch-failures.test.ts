// A task whose fetch fails is tried again, unless its reader takes the failure for damage to the file.
import { expect, test } from "vitest";
import { readCut, written } from "./harness.ts";

const decoding = { encoding: "utf-8", onInvalid: "error" };
const AVRO_FILE = `${import.meta.dirname}/../../../test/files/avro/deflate.avro`;

test.each([
  [{ format: "avro", columns: [], folderColumns: [] }, () => AVRO_FILE],
  [{ format: "sequence" }, () => written({ format: "sequence", compression: "gzip" }, [[1, 2]])],
  [{ format: "object" }, () => written({ format: "object", compression: "gzip" }, [1, 2])],
  [{ format: "text", decoding }, () => written({ format: "text", compression: "gzip" }, [1, 2])],
])("the reader of $format passes on the failure of any request", async (source, makeFile) => {
  const file = await makeFile();
  const failure = new Error("the connection was reset");
  let requests = 0;
  await readCut(source, file, [], () => requests++);
  expect(requests).toBeGreaterThan(0);
  for (let failing = 0; failing < requests; failing++) {
    let request = 0;
    const reading = readCut(source, file, [], () => {
      if (request++ === failing) throw failure;
    });
    await expect(reading).rejects.toBe(failure);
  }
});
