import { judge, randomTrial, shrunk } from "./in-process.ts";
import { show } from "./show.ts";

/** Tries the programs of some seeds, and stops early once it has found enough differences. */
export async function run(first: number, count: number, enough: number, tell = (_: string) => {}, source?: string) {
  const totals = { programs: 0, compiled: 0, records: 0, misses: 0, errors: 0 };
  const refusals: Record<string, number> = {};
  const differences: string[] = [];
  for (let seed = first; seed < first + count && differences.length < enough; seed++) {
    const trial = randomTrial(seed, source);
    const { difference, refusal, records, misses, errors } = await judge(trial).catch(cause => {
      throw new Error(`Seed ${seed} could not be tried:\n${trial.text}`, { cause });
    });
    totals.programs++;
    totals.compiled += Number(records > 0);
    totals.records += records;
    totals.misses += misses;
    totals.errors += errors;
    if (refusal) refusals[refusal] = (refusals[refusal] ?? 0) + 1;
    if (totals.programs % 1000 === 0) tell(JSON.stringify({ ...totals, differences: differences.length }));
    if (!difference) continue;
    const least = await shrunk(trial);
    const steps = `${trial.source} > ${trial.kinds.join(" > ")} > ${trial.sink}`;
    differences.push(
      `Seed ${seed}: ${steps}\n${trial.text}\nrecords: ${show(least.records.slice(0, 8))}\n${(await judge(least)).difference ?? `Only at first: ${difference}`}`,
    );
    tell(`${differences.at(-1)}\n`);
  }
  return { ...totals, refusals, differences };
}
