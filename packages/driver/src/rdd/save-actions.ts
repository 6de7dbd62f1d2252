import { PairActions } from "./pair-actions.ts";

/** The actions that write files. */
export abstract class SaveActions<T> extends PairActions<T> {}
