/** DuckDB takes a fifth of a second to load, which a program that has no use for it must not pay. */
export const loadQueryFiles = (): Promise<typeof import("./index.ts")> => import("./index.ts");
