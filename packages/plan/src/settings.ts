/** An application's validated settings. */
export interface Settings {
  "spark.default.parallelism": number | undefined;
  "spark.task.maxFailures": number;
  "spark.task.cpus": number;
  "spark.stage.maxConsecutiveAttempts": number;
  "spark.driver.maxResultSize": number;
  "spark.speculation": boolean;
  "spark.speculation.multiplier": number;
  "spark.speculation.quantile": number;
  "spark.executor.memory": number | undefined;
  "spark.shuffle.readHostLocalDisk": boolean;
  "spark.files.maxPartitionBytes": number;
  "spark.sql.session.timeZone": string | undefined;
  "hibana.task.spillThreshold": number | undefined;
  "hibana.task.killGrace": number;
  "hibana.driver.route": "auto" | "relay" | "direct";
  "hibana.external": string[];
}

export const DEFAULT_SETTINGS: Settings = {
  "spark.default.parallelism": undefined,
  "spark.task.maxFailures": 4,
  "spark.task.cpus": 1,
  "spark.stage.maxConsecutiveAttempts": 4,
  "spark.driver.maxResultSize": 2 ** 30,
  "spark.speculation": false,
  "spark.speculation.multiplier": 3,
  "spark.speculation.quantile": 0.9,
  "spark.executor.memory": undefined,
  "spark.shuffle.readHostLocalDisk": true,
  "spark.files.maxPartitionBytes": 128 * 2 ** 20,
  "spark.sql.session.timeZone": undefined,
  "hibana.task.spillThreshold": undefined,
  "hibana.task.killGrace": 2000,
  "hibana.driver.route": "auto",
  "hibana.external": [],
};
