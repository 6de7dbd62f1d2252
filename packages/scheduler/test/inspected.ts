import assert from "node:assert/strict";
import type { Scheduler } from "../src/index.ts";

/** Adds checks of the scheduler's own tables. It takes the class, so that it can be given one with a planted bug. */
export function inspected(Base: typeof Scheduler) {
  return class extends Base {
    assertConsistent() {
      const { executors, attempts, stages, shuffles, caches, blocks, jobs, idle, queuedAttempts } = this.state;
      const all = [...executors.values()];
      assert.equal(
        attempts.size,
        all.reduce((sum, { running, queued }) => sum + running.size + queued.size, 0),
      );
      assert.equal(
        queuedAttempts,
        all.reduce((sum, { queued }) => sum + queued.size, 0),
      );
      for (const executor of all)
        assert.equal(idle.has(executor), executor.usable && executor.running.size < executor.slots);
      for (const stage of stages) {
        const works = [...stage.works.values()];
        assert.ok(jobs.has(stage.job.spec.id), "a stage belongs to a job that has ended");
        assert.equal(stage.remaining, works.filter(({ state }) => state !== "done").length);
        assert.equal(stage.ready.size, works.filter(({ state }) => state === "ready").length);
        for (const work of works) assert.equal(work.state === "running", work.attempts.length > 0);
        if (!stage.shuffle) continue;
        assert.equal(stage.remaining, stage.shuffle.missing);
        assert.ok(stage.waiters.size > 0, "nothing waits for a map stage");
      }
      const stored = [...shuffles.values(), ...caches.values()].flatMap(({ pieces }) => [...pieces.values()]);
      assert.equal(blocks.size, stored.filter(({ block }) => block).length);
    }

    /** Makes every small stage seem to have been tiny in many earlier runs. */
    expectBriefStages() {
      this.state.stageHistory.get = () => ({ runs: 100, totalsMs: [0] });
    }

    /** The names of the tables that hold anything of a job or a block. */
    leftovers() {
      const { executors, idle, touched, stageHistory: _, ...tables } = this.state;
      const ofExecutors = [...executors.values()].flatMap(({ running, queued, pieces, incoming, tables }) =>
        Object.entries({ running, queued, pieces, incoming, tables }),
      );
      return [...Object.entries(tables), ...ofExecutors]
        .filter(([, table]) => (table as any)?.size > 0)
        .map(([name]) => name);
    }
  };
}
