import { describe } from "vitest";
import { conform } from "./lib/conform.ts";

describe("on a cluster", () => conform("a cluster"));
