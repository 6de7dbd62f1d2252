import { defineConfig } from "vitest/config";

const shared = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  env: {
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    SPARK_LOCAL_IP: "127.0.0.1",
  },
  // Tests import "hibana" as a user does: the built package, loaded by Node itself.
  server: { deps: { external: [/\/dist\//] } },
};

const sourceImports = { alias: [{ find: /^#(\w+)$/, replacement: `${import.meta.dirname}/packages/$1/src/index.ts` }] };

/** Those that need other programs, and those that would keep `npm test` from being quick. */
const SYSTEM_TESTS = ["test/system/**/*.test.ts", "{test,packages}/**/*.slow.test.ts"];

export default defineConfig({
  test: {
    globalSetup: "scripts/bundle.mjs",
    maxWorkers: 2,
    projects: [
      {
        resolve: sourceImports,
        test: {
          ...shared,
          name: "main",
          include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
          exclude: [...SYSTEM_TESTS, "**/node_modules/**"],
        },
      },
      {
        resolve: sourceImports,
        test: { ...shared, name: "system", include: SYSTEM_TESTS, testTimeout: 180_000 },
      },
    ],
  },
});
