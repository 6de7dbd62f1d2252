import type { Procedure } from "../ir/nodes.ts";
import { removeDeadCode } from "./remove-dead-code.ts";
import { shareRepeats } from "./share-repeats.ts";
import { vectorise } from "./vectorise.ts";

/** In order. Each gives a procedure that means the same. */
const PASSES: ((procedure: Procedure) => Procedure)[] = [removeDeadCode, vectorise, shareRepeats, removeDeadCode];

export const optimise = (procedure: Procedure): Procedure => PASSES.reduce((so, pass) => pass(so), procedure);
