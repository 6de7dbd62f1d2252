// Generates the types of proto/ into the protocol package, or into the folder that is given.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);
const target = process.argv[2] ?? path.join(root, "packages/protocol/src/generated");

fs.rmSync(target, { recursive: true, force: true });
execFileSync(
  process.execPath,
  [
    path.join(root, "node_modules/@grpc/proto-loader/build/bin/proto-loader-gen-types.js"),
    // The first two must match the options in packages/protocol/src/services.ts.
    ...["--longs=Number", "--defaults", "--grpcLib=@grpc/grpc-js", "--importFileExtension=.ts"],
    ...["--inputTemplate=%s__Input", "--outputTemplate=%s", `--outDir=${target}`],
    ...["proto/master.proto", "proto/executor.proto"],
  ],
  { cwd: root, stdio: "inherit" },
);
