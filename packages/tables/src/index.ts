export * from "./jdbc/index.ts";
