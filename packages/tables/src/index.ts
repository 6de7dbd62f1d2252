export * from "./catalog/index.ts";
export * from "./delta/index.ts";
export * from "./jdbc/index.ts";
