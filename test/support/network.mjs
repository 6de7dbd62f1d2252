// A TCP proxy on loopback that can slow, freeze or cut what passes through it, and certificates for TLS.
import { once } from "node:events";
import net from "node:net";

/** A port on which nothing listened a moment ago. */
export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `target` is the port to forward to, and may be set later. `delayMs` is added in each direction. */
export async function startProxy({ target, delayMs = 0 } = {}) {
  const sockets = new Set();
  let held;
  const later = action => (delayMs ? setTimeout(action, delayMs) : action());

  function forward(from, to, direction) {
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", bytes => {
      if (proxy.frozen) return;
      proxy.bytes[direction] += bytes.length;
      proxy.onData?.(bytes);
      if (direction === held?.direction) held.writes.push(() => to.write(bytes));
      else later(() => to.write(bytes));
    });
    from.on("close", () => {
      sockets.delete(from);
      if (!proxy.frozen) later(() => to.destroySoon());
    });
  }

  const server = net.createServer(client => {
    const upstream = net.connect(proxy.target, "127.0.0.1");
    proxy.connections++;
    forward(client, upstream, "up");
    forward(upstream, client, "down");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const proxy = {
    target,
    port: server.address().port,
    connections: 0,
    bytes: { up: 0, down: 0 },
    /** While set, everything is dropped and nothing is closed, as when a cable is pulled. */
    frozen: false,
    onData: undefined,
    /** Keeps back all that goes "up" to the target, or "down" from it, until `release`. */
    hold(direction) {
      held ??= { direction, writes: [] };
    },
    release() {
      for (const write of held?.writes ?? []) later(write);
      held = undefined;
    },
    /** Closes the present connections, and lets new ones through. */
    cut() {
      proxy.frozen = false;
      for (const socket of sockets) socket.destroy();
    },
    close() {
      proxy.cut();
      server.close();
    },
  };
  return proxy;
}

/** A self-signed `{ cert, key }` in PEM, for 127.0.0.1 or for the host name that is given. */
export async function makeCertificate(name) {
  const { generate } = await import("selfsigned");
  const altNames = [name ? { type: 2, value: name } : { type: 7, ip: "127.0.0.1" }];
  const made = await generate([{ name: "commonName", value: "hibana test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames }],
  });
  return { cert: made.cert, key: made.private };
}
