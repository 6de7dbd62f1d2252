export const CONNECT_TIMEOUT_MS = 10_000;
export const SILENCE_TIMEOUT_MS = 120_000;

/** The AWS SDK has 50 sockets, and counts the wait for one as time spent connecting. */
export const REQUESTS_AT_ONCE = 40;

export const COMMIT_PATIENCE_MS = 15_000;

/** An upload to S3 has at most 10,000 parts, so one file can be 160 GB. */
export const UPLOAD_PART_BYTES: number = 16 * 2 ** 20;
export const UPLOADS_IN_FLIGHT = 3;
