export * from "./describe.ts";
export * from "./edit-distance.ts";
export * from "./errors.ts";
export * from "./figures.ts";
export * from "./find-package.ts";
export * from "./installation.ts";
export * from "./well-formed.ts";
