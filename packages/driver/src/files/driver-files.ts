import {
  connectS3,
  DriverFileService,
  type FileSystem,
  type FoundFile,
  isS3,
  type ListOptions,
  LOCAL_FILES,
  listInput,
  type S3Connection,
} from "#storage";
import type { Application } from "../application/application.ts";

const byApplication = new WeakMap<Application, DriverFiles>();

/** An application's file systems, and its answers to the tasks that reach files through the driver. */
export class DriverFiles {
  readonly service: DriverFileService = new DriverFileService();
  /** The prototypes of the instances that it has saved, with which it can read them back unasked. */
  readonly savedClasses: Set<object> = new Set();
  readonly #application: Application;
  #s3?: Promise<S3Connection>;

  private constructor(application: Application) {
    this.#application = application;
    application.engine.handleCalls("read-file", call => this.service.read(call));
    application.engine.handleCalls("write-file", call => this.service.write(call));
  }

  static of(application: Application): DriverFiles {
    if (!byApplication.has(application)) byApplication.set(application, new DriverFiles(application));
    return byApplication.get(application)!;
  }

  async fileSystemOf(path: string): Promise<FileSystem> {
    return isS3(path) ? (await (this.#s3 ??= this.#connectS3())).files : LOCAL_FILES;
  }

  /** Finds the files that the paths name, and lets tasks read them. */
  async list(paths: string[], options: Omit<ListOptions, "fileSystemOf">): Promise<FoundFile[]> {
    const found = await listInput(paths, { ...options, fileSystemOf: path => this.fileSystemOf(path) });
    for (const { file } of found) if (!isS3(file.path)) this.service.allowReading(file);
    return found;
  }

  /** Tasks can ask for credentials only once the application has named a path in S3. */
  async #connectS3(): Promise<S3Connection> {
    const { settings, config, engine, secrets } = this.#application;
    const s3 = await connectS3({
      endpoint: settings["spark.hadoop.fs.s3a.endpoint"],
      region: settings["spark.hadoop.fs.s3a.endpoint.region"],
      pathStyle: settings["spark.hadoop.fs.s3a.path.style.access"],
      usesTls: settings["spark.hadoop.fs.s3a.connection.ssl.enabled"],
      anonymous: settings["hibana.s3.anonymous"],
      accessKey: config.connection["spark.hadoop.fs.s3a.access.key"],
      secretKey: config.connection["spark.hadoop.fs.s3a.secret.key"],
      sessionToken: config.connection["spark.hadoop.fs.s3a.session.token"],
    });
    engine.handleCalls("s3-target", () => s3.target);
    engine.handleCalls("s3-credentials", async () => {
      const credentials = await s3.credentials();
      // They may come from a profile or a role, and be new.
      for (const secret of [credentials.secretAccessKey, credentials.sessionToken]) secrets.add(secret);
      return credentials;
    });
    return s3;
  }
}
