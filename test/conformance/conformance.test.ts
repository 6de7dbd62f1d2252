import { describe } from "vitest";
import { conform } from "./lib/conform.ts";

describe.each(["local mode", "a cluster"] as const)("on %s", mode => conform(mode));
