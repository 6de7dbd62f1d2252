export const loadParquetFiles = (): Promise<typeof import("./index.ts")> => import("./index.ts");
