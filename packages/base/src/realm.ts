import { runInThisContext } from "node:vm";

/** Jest, and vitest's vm pools, load each test file's modules in a realm with globals of its own. */
export const IS_MAIN_REALM: boolean = runInThisContext("Object") === Object;
