export type DuckDB = typeof import("./index.ts");

/** DuckDB takes a fifth of a second to load, which a program that has no use for it must not pay. */
export const loadDuckDB = (): Promise<DuckDB> => import("./index.ts");
