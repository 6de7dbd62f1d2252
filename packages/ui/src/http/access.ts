import { createHmac, randomBytes, X509Certificate } from "node:crypto";
import type { IncomingMessage } from "node:http";
import net from "node:net";
import os from "node:os";
import { bearerHeader, secretsEqual } from "#protocol";
import { Refusal } from "./refusal.ts";

const CODE_LIFE_MS = 60 * 60_000;
const COOKIE_LIFE_MS = 7 * 24 * 60 * 60_000;

/** Decides who may see the pages. */
export class Access {
  readonly #token: string;
  readonly #names: Set<string>;
  readonly #certificate?: X509Certificate;
  #codes: { code: string; expiresMs: number }[] = [];

  constructor(token: string, names: string[], certificate?: Buffer) {
    this.#token = token;
    this.#names = new Set(["localhost", os.hostname(), ...names].map(name => name.toLowerCase()));
    this.#certificate = certificate && new X509Certificate(certificate);
  }

  /** Refuses what another site's page could send, itself or by pointing a name of its own at this address. */
  checkSite({ headers: { host = "", origin } }: IncomingMessage): void {
    const name = host
      .toLowerCase()
      .replace(/:\d+$/, "")
      .replace(/^\[(.*)\]$/, "$1");
    if (!net.isIP(name) && !this.#names.has(name) && !this.#certificate?.checkHost(name)) {
      throw new Refusal(403, "This server does not go by that name. Use its address, or add the name to --ui-hosts.");
    }
    // Either scheme, since a proxy in front may have taken off the TLS.
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new Refusal(403, "Requests from the pages of other sites are refused.");
    }
  }

  admits(request: IncomingMessage): boolean {
    const { authorization, cookie = "" } = request.headers;
    if (authorization !== undefined && secretsEqual(authorization, bearerHeader(this.#token))) return true;
    const [, pass, expiresMs] = new RegExp(`(?:^|; )${cookieName(request)}=((\\d+)\\.\\w+)`).exec(cookie) ?? [];
    return Number(expiresMs) > Date.now() && secretsEqual(pass, this.#passUntil(Number(expiresMs)));
  }

  newCode(): string {
    const code = randomBytes(16).toString("base64url");
    this.#codes.push({ code, expiresMs: Date.now() + CODE_LIFE_MS });
    return code;
  }

  /** Takes the token, or uses up a code. Gives the `Set-Cookie` header. */
  logIn(request: IncomingMessage, secret: string): string {
    const live = this.#codes.filter(({ expiresMs }) => expiresMs > Date.now());
    this.#codes = live.filter(({ code }) => !secretsEqual(code, secret));
    if (this.#codes.length === live.length && !secretsEqual(secret, this.#token)) {
      throw new Refusal(401, "That is neither the token nor an unused login code.");
    }
    const attributes = `Path=/; Max-Age=${COOKIE_LIFE_MS / 1000}; HttpOnly; SameSite=Lax${this.#certificate ? "; Secure" : ""}`;
    return `${cookieName(request)}=${this.#passUntil(Date.now() + COOKIE_LIFE_MS)}; ${attributes}`;
  }

  /** A browser sends a cookie to every port of a host, so it must not be the token, which can run code. */
  #passUntil(expiresMs: number): string {
    return `${expiresMs}.${createHmac("sha256", this.#token).update(`ui:${expiresMs}`).digest("hex")}`;
  }
}

/** By the port that the browser sees, so that two servers on one host do not log each other out. */
const cookieName = ({ headers }: IncomingMessage): string => `hibana-${/:(\d+)$/.exec(headers.host!)?.[1] ?? "ui"}`;
