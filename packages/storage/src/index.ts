export type { ByteReader, Entry, FileAccess, FileSystem, InputFile, OutputFile } from "./file-system.ts";
export { LOCAL_FILES } from "./local.ts";
export { LOCAL_ACCESS } from "./local-access.ts";
export { baseName, childOf, isS3, parentOf } from "./paths.ts";
export { chunksOf, readerOf, streamedOutput } from "./streams.ts";
export { accessToRead, type CallDriver, createStaged, openInput, writesDirectly } from "./task-access.ts";
