// The cases are too small to be compiled, unless the threshold is taken away.
import { describe } from "vitest";
import { conform } from "../conformance/lib/conform.ts";

const RDD_TOPICS = [
  "actions",
  "context",
  "corners",
  "files",
  "formats",
  "joins",
  "pairs",
  "transformations",
  "tutorials",
];

describe("with every stage compiled", () => conform("local mode", { "hibana.compiler.minRecords": 0 }, RDD_TOPICS));
