type Arrow = Awaited<ReturnType<typeof import("#duckdb").loadArrow>>;

/** For modules that must not load DuckDB until they meet Arrow. */
export const loadArrow = async (): Promise<Arrow> => (await import("#duckdb")).loadArrow();
