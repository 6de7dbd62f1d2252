export * from "./entries.ts";
export { CatalogLog } from "./log.ts";
export { ManagedFolders } from "./managed-folders.ts";
