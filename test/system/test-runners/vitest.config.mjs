export default { test: { include: ["vitest-pool.mjs"] } };
