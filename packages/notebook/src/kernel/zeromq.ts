import { importOptional } from "#base";

export const loadZeromq = (): Promise<typeof import("zeromq")> =>
  importOptional("zeromq", "The Jupyter kernel", () => import("zeromq"), "beside hibana");
