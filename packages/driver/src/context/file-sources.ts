import { ContextBase } from "./base.ts";

/** The sources that read files. */
export abstract class FileSources extends ContextBase {}
