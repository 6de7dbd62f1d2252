// A TCP proxy on loopback that can slow, freeze or cut what passes through it, and certificates for TLS.
import { randomInt } from "node:crypto";
import dgram from "node:dgram";
import { once } from "node:events";
import net from "node:net";

/** Below the ranges from which systems give out ports unasked, to `listen(0)` and to outgoing connections. */
const RESERVABLE_PORTS = [20_000, 30_000];

/**
 * A port that stays free until the test itself uses it, and while a server on it restarts. Other test processes pass
 * it over, because this one holds the UDP port of the same number for as long as it runs.
 */
export async function reservePort() {
  for (;;) {
    const port = randomInt(...RESERVABLE_PORTS);
    const claim = dgram.createSocket("udp4").unref();
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      const trial = net.createServer().listen(port, "127.0.0.1");
      await once(trial, "listening");
      await once(trial.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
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
