import { resolveSession } from "#settings";
import { DriverStores } from "../src/index.ts";

/** The file system that a driver with these settings has for a path. */
export const filesOf = (path: string, settings: Record<string, unknown>) =>
  new DriverStores(resolveSession(settings, {})).fileSystemOf(path);

export const s3Settings = ({ endpoint, accessKey, secretKey }: Record<string, any>) => ({
  "spark.hadoop.fs.s3a.endpoint": endpoint,
  "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
  "spark.hadoop.fs.s3a.access.key": accessKey,
  "spark.hadoop.fs.s3a.secret.key": secretKey,
});
