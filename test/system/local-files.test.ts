// What only a whole program can meet: a kill in the middle of its commit, a denied permission and a full disk.
import fs from "node:fs";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { fileOf, folderOf, namesIn } from "../files/folder.ts";
import { hibana } from "../support/cluster.mjs";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

const program = (body: string) =>
  fileOf(
    "job.mjs",
    `import fs from "node:fs";
     import { SparkSession } from "hibana";
     const spark = await SparkSession.builder().master("local[1]").getOrCreate();
     const sc = spark.sparkContext;
     ${body}`,
  );

const KILLING = `
  let [output, mode, steps] = process.argv.slice(2);
  for (const [owner, name] of [[fs, "renameSync"], [fs, "writeFileSync"], [fs, "linkSync"], [fs.promises, "rm"]]) {
    const change = owner[name];
    owner[name] = (path, ...rest) => {
      if (String(path).startsWith(process.cwd()) && steps-- <= 0) process.kill(process.pid, "SIGKILL");
      return change(path, ...rest);
    };
  }`;

const KILLED_AT_STEP = program(`${KILLING}
  await sc.parallelize(["new 0", "new 1"], 2).saveAsTextFile(output, { mode });`);

test.each(["overwrite", "append"])("a driver killed at each step of its %s leaves one whole output", async mode => {
  const old = ["old 0", "old 1", "old 2"];
  const fresh = ["new 0", "new 1", ...(mode === "append" ? old : [])];
  const outcomes: string[] = [];
  for (let steps = 0, code = 1; code !== 0; steps++) {
    const cwd = folderOf({
      "out/_SUCCESS": "",
      ...Object.fromEntries(old.map((line, i) => [`out/part-0000${i}`, line])),
    });
    const ended = await hibana(["submit", KILLED_AT_STEP, "out", mode, steps], { cwd }).done;
    code = ended.code;
    expect(ended.stderr).not.toMatch(/Error/);
    const found = (await sc.textFile(`${cwd}/out`).collect()).sort();
    expect([old, fresh]).toContainEqual(found);
    expect(fs.existsSync(`${cwd}/out/_SUCCESS`)).toBe(true);
    outcomes.push(found[0].slice(0, 3));

    await sc.parallelize(["later"], 1).saveAsTextFile(`${cwd}/out`, { mode: "overwrite" });
    expect(namesIn(cwd)).toEqual(["out", "out/_SUCCESS", "out/part-00000"]);
  }
  expect(outcomes.join(" ")).toMatch(/^(old ){2,}(new ?){3,}$/);
});

test("a driver killed at each step of a dynamic overwrite leaves all its partitions old or all new", async () => {
  const job = program(`${KILLING}
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    await spark.sql("SELECT 'new', id AS day FROM range(2, 4, 1, 1)").write.mode(mode).partitionBy("day").csv(output);`);
  const outcomes: string[] = [];
  for (let steps = 0, code = 1; code !== 0; steps++) {
    const cwd = folderOf(Object.fromEntries([1, 2, 3].map(day => [`out/day=${day}/a.csv`, "old"])));
    ({ code } = await hibana(["submit", job, "out", "overwrite", steps], { cwd }).done);
    outcomes.push((await sc.csvFile(`${cwd}/out`).collect()).map(row => row._c0).join());
  }
  expect(outcomes.join(" ")).toMatch(/^(old,old,old ){2,}(old,new,new ?){5,}$/);
});

const ATTEMPTS = `
  const attempt = action => action.then(() => console.log("done"), error => console.log(error.message.split("\\n").find(line => line.includes("Cannot"))));`;

test("a denied permission names the path and the cure", async () => {
  const cwd = folderOf({ "secret.txt": "x", "closed/a.txt": "x", "fixed/a.txt": "x" });
  for (const [name, mode] of [
    ["secret.txt", 0],
    ["closed", 0],
    ["fixed", 0o555],
  ] as const)
    fs.chmodSync(`${cwd}/${name}`, mode);
  const job = program(`${ATTEMPTS}
    await attempt(sc.textFile("secret.txt").count());
    await attempt(sc.textFile("closed").count());
    await attempt(sc.parallelize(["x"]).saveAsTextFile("fixed/out"));`);
  // Without these capabilities, root is bound by permissions like any user.
  const under = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"];
  const { stdout, stderr } = await hibana(["submit", job], { cwd, under }).done;
  expect(stdout.trimEnd().split("\n"), stderr).toEqual(
    [`read ${cwd}/secret.txt`, `list ${cwd}/closed`, `create ${cwd}/fixed/out`].map(what =>
      expect.stringContaining(`Cannot ${what}: permission is denied. Give this user access`),
    ),
  );
});

test("an overwrite that fills the disk says so, and keeps the old output", async () => {
  const job = program(`${ATTEMPTS}
    await sc.parallelize(["old"], 1).saveAsTextFile("disk/out");
    await attempt(sc.range(0, 1e6).saveAsTextFile("disk/out", { mode: "overwrite" }));
    console.log(fs.readdirSync("disk"), await sc.textFile("disk/out").collect());`);
  const under = [
    "unshare",
    "--mount",
    "sh",
    "-c",
    'mkdir disk && mount -t tmpfs -o size=1m none disk && exec "$@"',
    "sh",
  ];
  const { stdout, stderr } = await hibana(["submit", job], { cwd: folderOf(), under }).done;
  expect(stdout, stderr).toMatch(/the disk is full.*\n\[ 'out' \] \[ 'old' \]\n$/);
});
