import { status } from "@grpc/grpc-js";
import { STORED_NAME } from "#plan";
import { batchFormat, CallError } from "#protocol";

const MAX_NAME_LENGTH = 1000;

export function checkId(id: string): string {
  if (STORED_NAME.test(id)) return id;
  const rule = 'up to 200 letters, digits, "_", "-" and ".", starting with a letter or digit';
  throw new CallError(status.INVALID_ARGUMENT, `${JSON.stringify(id.slice(0, 200))} is not an id. Use ${rule}.`);
}

export const shortName = (name: string): string => name.slice(0, MAX_NAME_LENGTH);

export function checkBatchFormat(format: number): void {
  if (format === batchFormat()) return;
  throw new CallError(
    status.FAILED_PRECONDITION,
    `This Node serializes values in format ${format}, and the master's (${process.version}) in format ` +
      `${batchFormat()}. Use the same major version of Node throughout the cluster.`,
  );
}
