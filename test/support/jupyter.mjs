// A Jupyter client of a few lines, for what nbclient cannot do: interrupt, complete, and send a bad message.
import { createHmac, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Dealer, Subscriber } from "zeromq";
import { reservePort } from "./network.mjs";
import { eventually, TestProcess } from "./processes.mjs";

class KernelClient extends EventEmitter {
  /** Every message that the kernel has sent. */
  messages = [];
  #key;
  #sockets = { shell: new Dealer(), control: new Dealer(), iopub: new Subscriber() };

  constructor(connection, kernelProcess) {
    super();
    this.process = kernelProcess;
    this.#key = connection.key;
    this.#sockets.iopub.subscribe();
    for (const [channel, socket] of Object.entries(this.#sockets)) {
      socket.linger = 0;
      socket.connect(`tcp://127.0.0.1:${connection[`${channel}_port`]}`);
      void this.#listen(socket);
    }
  }

  async #listen(socket) {
    for await (const frames of socket) {
      const [header, parent, , content] = frames.slice(-4).map(frame => JSON.parse(frame));
      this.messages.push({ type: header.msg_type, parent: parent.msg_id, ...content });
      this.emit("message");
    }
  }

  /** Resolves with the request's id. */
  async send(type, content = {}, { channel = "shell", key = this.#key, id = randomUUID() } = {}) {
    const parts = [{ msg_id: id, msg_type: `${type}_request` }, {}, {}, content].map(part => JSON.stringify(part));
    const signature = createHmac("sha256", key).update(parts.join("")).digest("hex");
    await this.#sockets[channel].send(["<IDS|MSG>", signature, ...parts]);
    return id;
  }

  async received(id, matches) {
    for (;;) {
      const found = this.messages.find(message => message.parent === id && matches(message));
      if (found) return found;
      await once(this, "message");
    }
  }

  /** The reply to a request, with all that was published for it, what it printed, and the text of its result. */
  async answer(id) {
    const reply = await this.received(id, ({ type }) => type.endsWith("_reply"));
    await this.received(id, message => message.execution_state === "idle");
    const outputs = this.messages.filter(message => message.parent === id);
    const printed = outputs.map(({ text = "" }) => text).join("");
    const result = outputs.find(({ type }) => type === "execute_result")?.data["text/plain"];
    return { ...reply, outputs, printed, result };
  }

  async ask(type, content) {
    return this.answer(await this.send(type, content));
  }

  async close() {
    for (const socket of Object.values(this.#sockets)) socket.close();
    await this.process.kill();
  }
}

/** Starts the kernel that is installed in `kernelFolder`, as Jupyter would. */
export async function startKernel(kernelFolder, { cwd, env }) {
  const connection = { transport: "tcp", ip: "127.0.0.1", key: randomUUID(), signature_scheme: "hmac-sha256" };
  for (const channel of ["shell", "control", "stdin", "iopub", "hb"])
    connection[`${channel}_port`] = await reservePort();
  const file = path.join(cwd, `${connection.key}.json`);
  fs.writeFileSync(file, JSON.stringify(connection));
  const { argv } = JSON.parse(fs.readFileSync(path.join(kernelFolder, "kernel.json"), "utf8"));
  const command = argv.map(word => word.replace("{connection_file}", file));
  const client = new KernelClient(connection, new TestProcess(command, { cwd, env }));
  // What is published before the subscription has arrived is lost.
  await eventually(async () => {
    await client.received(await client.send("kernel_info"), ({ type }) => type === "kernel_info_reply");
    return client.messages.some(({ type }) => type === "status");
  });
  return client;
}
