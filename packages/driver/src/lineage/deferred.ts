import type { Application } from "../application/application.ts";
import { captureLineage } from "./capture.ts";
import { Lineage } from "./lineage.ts";

/** An RDD whose one parent is made when its partitions are first needed. Unlike other layouts, `make` may run jobs. */
export function deferred(application: Application, label: string, make: () => Promise<Lineage>): Lineage {
  const lineage: Lineage = new Lineage(application, label, [], {
    async layout() {
      const parent = await make();
      await captureLineage(parent, [], lineage);
      const { partitions } = await parent.resolveLayout();
      lineage.parents = [parent];
      return { partitions };
    },
    build: plan => plan.inputs[0],
  });
  return lineage;
}
