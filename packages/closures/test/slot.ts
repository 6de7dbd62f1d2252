// A stand-in for a slot: it rebuilds each shipment that it is sent, calls the first root, and answers with the result.
import fs from "node:fs";
import path from "node:path";
import { decodeRecords, encodeRecords } from "#records";
import { Receiver } from "../src/slot/receiver.ts";

const [folder] = process.argv.slice(2);
const receiver = new Receiver({
  wellKnown: { where: () => "slot" },
  revive: ({ kind, id, data }) => ({ kind, id, keys: Object.keys(data ?? {}), data }),
  readBlob: id => fs.readFileSync(path.join(folder, id)),
  packagesDir: path.join(folder, "packages"),
});

process.on("message", async ({ classes, shipment, input }: any) => {
  try {
    for (const id of classes) (await receiver.load(id)).instantiate();
    const [fn, ...others] = (await receiver.load(shipment)).instantiate() as any[];
    const result = await fn(...decodeRecords(input, receiver), ...others);
    process.send!({ output: encodeRecords([result], receiver) });
  } catch (error: any) {
    process.send!({ message: error.message, stack: error.stack });
  }
});
