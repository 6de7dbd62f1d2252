// Bundled into each test project as node_modules/hibana, so that programs there can run a function in a second process.
import { fork } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { PACKAGE_ROOT } from "#base";
import { decodeRecords, encodeRecords } from "#records";
import { type Shipment, Shipper } from "../src/index.ts";

export { callSite, DRIVER_ONLY, SHIP_AS } from "../src/index.ts";
export const where = () => "driver";

export function connect({ external = [] as string[] } = {}) {
  const shipper = new Shipper({ wellKnown: { where }, external, passedEnv: ["PASSED"] });
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-slot-"));
  const slot = fork(path.join(PACKAGE_ROOT, "dist/slot.js"), [folder], {
    cwd: folder,
    execArgv: [],
    env: { PASSED: "on the slot" },
    serialization: "advanced",
  });
  const store = ({ id, bytes, blobs }: Shipment) => {
    fs.writeFileSync(path.join(folder, id), bytes);
    for (const blob of blobs) fs.writeFileSync(path.join(folder, blob.id), blob.bytes());
    return id;
  };
  async function send(shipment: Shipment, records: unknown[] = []) {
    const met = new Set<string>();
    const idOf = (prototype: object) => {
      met.add(shipper.idOf(prototype));
      return shipper.idOf(prototype);
    };
    const input = encodeRecords(records, { idOf, prototypeOf: id => shipper.prototypeOf(id) });
    const classes = [...met, ...shipment.classes].map(id => store(shipper.classShipment(id)));
    slot.send({ classes, shipment: store(shipment), input });
    const reply: any = await new Promise(resolve => slot.once("message", resolve));
    if (reply.output) return decodeRecords(reply.output, shipper)[0];
    throw Object.assign(new Error(reply.message), { stack: shipper.mapStack(reply.stack) });
  }
  return {
    shipper,
    send,
    /** Calls `fn` in the slot, with `records` as its arguments. */
    async run(fn: unknown, ...records: unknown[]) {
      shipper.noteCallback(fn);
      return send(await shipper.capture([{ value: fn, label: "fn" }]), records);
    },
    close() {
      slot.kill();
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}
