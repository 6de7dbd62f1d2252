import {
  DriverFileService,
  DriverStores,
  type FileSystem,
  type FoundFile,
  isRemote,
  type ListOptions,
  listInput,
} from "#storage";
import type { Application } from "../application/application.ts";

const byApplication = new WeakMap<Application, DriverFiles>();

/** An application's file systems, and its answers to the tasks that reach files through the driver. */
export class DriverFiles {
  readonly service: DriverFileService = new DriverFileService();
  /** The prototypes of the instances that it has saved, with which it can read them back unasked. */
  readonly savedClasses: Set<object> = new Set();
  readonly stores: DriverStores;

  private constructor({ config, engine, secrets }: Application) {
    this.stores = new DriverStores(config, secret => secrets.add(secret));
    engine.handleCalls("read-file", call => this.service.read(call));
    engine.handleCalls("write-file", call => this.service.write(call));
    engine.handleCalls("store-target", async (root: string) => (await this.stores.accessTo(root)).target);
    engine.handleCalls("store-credentials", async (root: string) => (await this.stores.accessTo(root)).credentials());
  }

  static of(application: Application): DriverFiles {
    if (!byApplication.has(application)) byApplication.set(application, new DriverFiles(application));
    return byApplication.get(application)!;
  }

  fileSystemOf(path: string): Promise<FileSystem> {
    return this.stores.fileSystemOf(path);
  }

  /** Finds the files that the paths name, and lets tasks read them. */
  async list(paths: string[], options: Omit<ListOptions, "fileSystemOf">): Promise<FoundFile[]> {
    const found = await listInput(paths, { ...options, fileSystemOf: path => this.fileSystemOf(path) });
    for (const { file } of found) if (!isRemote(file.path)) this.service.allowReading(file);
    return found;
  }
}
