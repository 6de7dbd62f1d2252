// Each master is process 1 of a namespace of its own, as in a container.
import { expect, test } from "vitest";
import { clusterFor } from "../cluster/helpers.ts";
import { descendantsOf } from "../support/cluster.mjs";

test("a second master on a work folder is refused, and one with the same process id follows a killed one", async context => {
  const cluster = await clusterFor(context, { executors: 0 });
  const args = ["master", "--port", 0, "--ui-port", 0, "--work-dir", `${cluster.folder}/shared`];
  const start = () => cluster.run(args, { under: ["unshare", "--pid", "--fork", "--kill-child"] });
  const first = start();
  await first.logged("master listening");
  const [master] = descendantsOf(first.pid);

  // One that is only paused still owns its folder.
  process.kill(master, "SIGSTOP");
  const { code, stderr } = await start().done;
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /Another master \(process 1 on .+\) is using the work folder .*shared\. Stop it, or .*--work-dir/,
  );

  process.kill(master, "SIGKILL");
  await first.done;
  await start().logged("master listening");
});
