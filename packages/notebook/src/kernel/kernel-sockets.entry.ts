// The kernel's sockets have a thread of their own, so that heartbeats, interrupts and output go on while a cell keeps the
// main thread busy. It passes on each `Request`, takes each `Outgoing`, and ends when it is sent null.
import fs from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { type Channel, type Connection, type Outgoing, type Request, replyTo, Wire } from "./messages.ts";
import { loadZeromq } from "./zeromq.ts";

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** Jupyter drops the output of a kernel that sends too many messages, so what is printed within this time is joined. */
const PRINT_DELAY_MS = 50;
const LINGER_MS = 1000;

const connection: Connection = workerData;
const main = parentPort!;
const wire = new Wire(connection);
const { Router, Publisher, Reply } = await loadZeromq();
const options = { maxMessageSize: MAX_MESSAGE_BYTES, linger: LINGER_MS, ipv6: connection.ip.includes(":") };
const sockets = {
  shell: new Router(options),
  control: new Router(options),
  stdin: new Router(options),
  iopub: new Publisher({ ...options, sendHighWaterMark: 0 }),
  hb: new Reply(options),
};

/** A socket takes one send at a time. */
let sending = Promise.resolve();
let printed: (Outgoing & { content: { name: string; text: string } }) | undefined;

function send(message: Outgoing): void {
  sending = sending.then(() => sockets[message.channel].send(wire.encode(message)));
}

function sendPrinted(): void {
  if (printed) send(printed);
  printed = undefined;
}

function take(message: Outgoing): void {
  const { content, parent } = message;
  if (typeof content === "string") {
    sendPrinted();
    send(message);
  } else if (printed?.content.name === content.name && printed.parent?.msg_id === parent?.msg_id) {
    printed.content.text += content.text;
  } else {
    sendPrinted();
    printed = { ...message, content };
    setTimeout(sendPrinted, PRINT_DELAY_MS);
  }
}

function receive(request: Request): void {
  // Only a signal can stop a busy main thread. On Windows it would end the process.
  if (request.header.msg_type !== "interrupt_request" || process.platform === "win32") return main.postMessage(request);
  process.kill(process.pid, "SIGINT");
  send(replyTo(request, { status: "ok" }));
}

async function listen(channel: Request["channel"]): Promise<void> {
  for await (const frames of sockets[channel]) {
    try {
      receive(wire.decode(channel, frames));
    } catch (error) {
      // To Jupyter's log. This thread's `process.stderr` leads to the notebook.
      fs.writeSync(2, `hibana: a message to the kernel was dropped, because ${(error as Error).message}.\n`);
    }
  }
}

async function echoHeartbeats(): Promise<void> {
  for await (const beat of sockets.hb) await sockets.hb.send(beat);
}

async function close(): Promise<void> {
  sendPrinted();
  await sending;
  for (const socket of Object.values(sockets)) socket.close();
  main.close();
}

for (const [channel, socket] of Object.entries(sockets)) {
  const { transport, ip, [`${channel as Channel}_port` as const]: port } = connection;
  await socket.bind(transport === "ipc" ? `ipc://${ip}-${port}` : `tcp://${ip}:${port}`);
}
main.on("message", (message: Outgoing | null) => (message ? take(message) : close()));
await Promise.all([listen("shell"), listen("control"), echoHeartbeats()]);
