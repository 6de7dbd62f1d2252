import os from "node:os";
import { status } from "@grpc/grpc-js";
import { CallError, isLoopback, isWildcard, joinHostPort } from "#protocol";

/** gRPC names a caller with no brackets, and an IPv4 one in its IPv6 form if the server listens on both. */
const hostOf = (address: string): string => address.replace(/^\[|^::ffff:|\]?:\d+$/g, "");

const addressOfThisMachine = (): string | undefined =>
  Object.values(os.networkInterfaces())
    .flat()
    .find(candidate => candidate?.family === "IPv4" && !candidate.internal)?.address;

/**
 * Where others can reach an executor that gave this address and called from `caller`. One that listens on every
 * address is reached at the one from which it called, unless that would mean something else on each machine.
 */
export function reachableAddress(given: string, caller: string, thisMachine = addressOfThisMachine): string {
  const [host, from] = [hostOf(given), hostOf(caller)];
  if (isWildcard(host)) {
    return joinHostPort((isLoopback(from) && thisMachine()) || from, Number(given.split(":").at(-1)));
  }
  const ownAddresses = Object.values(os.networkInterfaces()).flat();
  if (!isLoopback(host) || isLoopback(from) || ownAddresses.some(own => own?.address === from)) return given;
  throw new CallError(
    status.FAILED_PRECONDITION,
    `This executor's address is ${given}, which the master's machine cannot reach. ` +
      "Start it with --host 0.0.0.0, and with TLS or --trusted-network.",
  );
}

/** Notices when some executors are on loopback and others are not. */
export class AddressMix {
  readonly #onLoopback = new Set<string>();
  readonly #elsewhere = new Set<string>();

  get isMixed(): boolean {
    return this.#onLoopback.size > 0 && this.#elsewhere.size > 0;
  }

  /** With no address, forgets the executor. */
  set(executor: string, address?: string): void {
    this.#onLoopback.delete(executor);
    this.#elsewhere.delete(executor);
    if (address) (isLoopback(hostOf(address)) ? this.#onLoopback : this.#elsewhere).add(executor);
  }
}
