import type { S3Connection, S3Options } from "./s3/connect.ts";

export { outputExists, PendingOutput } from "./commit/pending-output.ts";
export { addsToOutput, type SaveMode } from "./commit/protocol.ts";
export { mapConcurrently } from "./concurrency.ts";
export { DriverFileService } from "./driver-service.ts";
export { changedError } from "./errors.ts";
export type { ByteReader, CallDriver, Entry, FileAccess, FileSystem, InputFile, OutputFile } from "./file-system.ts";
export { type FoundFile, type ListOptions, listInput } from "./listing.ts";
export { LOCAL_FILES } from "./local.ts";
export { LOCAL_ACCESS } from "./local-access.ts";
export { locate } from "./locate.ts";
export { folderName, parseFolderName } from "./partition-folders.ts";
export { baseName, childOf, isS3, parentOf, stepsBetween } from "./paths.ts";
export { chunksOf, readerOf, streamedOutput } from "./streams.ts";
export { accessToRead, createStaged, openInput, writesDirectly } from "./task-access.ts";
export type { S3Connection, S3Options };

/** Loads the AWS SDK. */
export const connectS3 = async (options: S3Options): Promise<S3Connection> =>
  (await import("./s3/connect.ts")).s3ForDriver(options);
export { REMOVE_FOLDER, spawnWatcher } from "./watcher.ts";
