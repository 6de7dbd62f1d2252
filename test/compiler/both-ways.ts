import { type SparkContext, SparkSession } from "hibana";
import { afterAll, expect } from "vitest";

async function context(conf: object): Promise<SparkContext> {
  const spark = await SparkSession.builder()
    .master("local[1]")
    .config({ "spark.task.maxFailures": "1", ...conf })
    .create();
  afterAll(() => spark.stop());
  return spark.sparkContext;
}

const outcomeOf = (work: Promise<unknown>) =>
  work.then(
    value => ({ value }),
    // The last line names the stage, whose number depends on what ran before. The frames below the engine's `push`
    // depend on when the task last waited.
    error => ({ error: error.message.split("\n").slice(0, -1), stack: error.cause?.stack.split("at push ")[0] }),
  );

/** Gives a check that a job has the same outcome compiled as it has plain, which gives that outcome. */
export async function bothWays(conf = {}) {
  const plain = await context({ ...conf, "hibana.compiler.enabled": "false" });
  const compiled = await context({ ...conf, "hibana.compiler.minRecords": "0" });
  return async (job: (sc: SparkContext) => Promise<unknown>) => {
    const outcomes = [];
    // The second run starts with what the first has learnt.
    for (const sc of [plain, compiled, compiled]) outcomes.push(await outcomeOf(job(sc)));
    expect(outcomes.slice(1)).toStrictEqual([outcomes[0], outcomes[0]]);
    return outcomes[0] as { value?: any; error?: string[] };
  };
}
