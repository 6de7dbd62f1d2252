// Small tables are broadcast or gathered in one partition. These settings give them the plans of large ones.
import { describe } from "vitest";
import { conform } from "../conformance/lib/conform.ts";

const AS_IF_LARGE = {
  "spark.sql.autoBroadcastJoinThreshold": -1,
  "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1,
  "spark.sql.adaptive.advisoryPartitionSizeInBytes": 1,
  "spark.sql.shuffle.partitions": 3,
};

describe("with every join, group and sort shuffled", () =>
  conform("a cluster", AS_IF_LARGE, [
    "dataframes",
    "dataframe-files",
    "dataframe-methods",
    "queries",
    "functions",
    "sql",
  ]));
