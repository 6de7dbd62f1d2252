import { HibanaError, rememberedUnlessFailed } from "#base";
import { sweepStoreAtDeath } from "../commit/sweeper.ts";
import type { FileSystem } from "../file-system.ts";
import { LOCAL_FILES } from "../local.ts";
import { isRemote, rootOf, schemeOf, withoutQuery } from "../paths.ts";
import { checkOwnScheme, type OpenStore, ownFiles } from "./own-stores.ts";
import { isLiteralUrl, loadStore } from "./schemes.ts";
import type { Access, Credentials, StoreConfig } from "./store.ts";

/** The input of store-sweeper.entry.ts. */
export interface SweepOrder {
  folder: string;
  target: unknown;
  credentials: Credentials;
  /** The variables that name a proxy. */
  env: NodeJS.ProcessEnv;
}

async function sweepOrder(folder: string, { target, credentials }: Access): Promise<SweepOrder> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /_proxy$/i.test(name)));
  return { folder, target, env, credentials: { secrets: (await credentials()).secrets } };
}

/** The file systems of one application, as its driver reaches them. */
export class DriverStores {
  readonly #config: StoreConfig;
  readonly #onSecret: (secret?: string) => void;
  readonly #byRoot = new Map<string, Promise<{ access: Access; files: FileSystem }>>();
  readonly #own = new Map<string, (root: string) => Promise<FileSystem>>();
  readonly #usedSchemes = new Set<string>();

  /** `onSecret` learns of each credential, since those of a profile or a role are in no setting. */
  constructor(config: StoreConfig, onSecret: (secret?: string) => void = () => {}) {
    this.#config = config;
    this.#onSecret = onSecret;
  }

  register(scheme: string, open: OpenStore): void {
    checkOwnScheme(scheme);
    if (this.#own.has(scheme)) {
      throw new HibanaError(`${scheme}:// has a file system already. Register each scheme once in a session.`);
    }
    const opened = new Map<string, Promise<FileSystem>>();
    this.#own.set(scheme, root => rememberedUnlessFailed(opened, root, () => ownFiles(open, root)));
  }

  /** `path` is as `locate` gives it. */
  async fileSystemOf(path: string): Promise<FileSystem> {
    if (!isRemote(path)) return LOCAL_FILES;
    const own = this.#own.get(schemeOf(path));
    if (own) return own(rootOf(path));
    if (isLiteralUrl(path)) this.#onSecret(path.slice(withoutQuery(path).length + 1));
    this.#usedSchemes.add(schemeOf(path));
    return (await this.#connected(rootOf(path))).files;
  }

  /** For a task, which gets credentials only for a kind of store that the application has named. */
  async accessTo(root: string): Promise<Access> {
    if (this.#usedSchemes.has(schemeOf(root))) return (await this.#connected(root)).access;
    throw new HibanaError(`A task asked the driver for access to ${root}, which this application does not use.`);
  }

  #connected(root: string): Promise<{ access: Access; files: FileSystem }> {
    return rememberedUnlessFailed(this.#byRoot, root, () => this.#connect(root));
  }

  async #connect(root: string): Promise<{ access: Access; files: FileSystem }> {
    const store = await loadStore(schemeOf(root));
    const found = await store.find(root, this.#config);
    const credentials = async (): Promise<Credentials> => {
      const current = await found.credentials();
      for (const secret of Object.values(current.secrets)) this.#onSecret(secret);
      return current;
    };
    const access = { target: found.target, credentials };
    const removeAtDeath = (folder: string): (() => void) => sweepStoreAtDeath(sweepOrder(folder, access));
    return { access, files: { ...(await store.connect(access)), removeAtDeath } };
  }
}
