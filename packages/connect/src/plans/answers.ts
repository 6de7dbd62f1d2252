// Results that the server itself has, such as the text of `show` or a list of tables. Sending one takes no job.
import { loadArrow } from "#formats";
import type { SparkSession } from "#hibana";
import { type Field, parseSchema } from "#schema";
import { DataFrame, Deferred } from "#sql";

type Rows = unknown[][];

const answers = new WeakMap<DataFrame, { fields: Field[]; rows(): Promise<Rows> }>();

/** `rows` is called each time that the client asks for them. */
export function answer({ workspace }: SparkSession, ddl: string, rows: () => Promise<Rows>): DataFrame {
  const fields = parseSchema(ddl);
  const source = new Deferred(async () => workspace.execution.fromRows(await rows(), fields));
  const frame = new DataFrame(workspace, { kind: "source", source });
  answers.set(frame, { fields, rows });
  return frame;
}

/** One row of one column. */
export const valueAnswer = (spark: SparkSession, ddl: string, value: () => unknown): DataFrame =>
  answer(spark, ddl, async () => [[await value()]]);

export const columnsOf = async (frame: DataFrame): Promise<Field[]> =>
  (answers.get(frame) ?? (await frame.workspace.lower(frame.relation))).fields;

/** Any DataFrame's rows, as at least one batch of Arrow. */
export async function* batchesOf(frame: DataFrame): AsyncGenerator<{ rows: number; ipc: Uint8Array }, void> {
  const known = answers.get(frame);
  if (!known) return yield* frame.arrowBatches("collect");
  const [rows, { batchOfRows }] = await Promise.all([known.rows(), loadArrow()]);
  yield { rows: rows.length, ipc: batchOfRows(known.fields, rows) };
}
