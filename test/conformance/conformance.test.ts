import { describe } from "vitest";
import { conform } from "./lib/conform.ts";

describe("on local mode", () => conform("local mode"));
