import { expect, test } from "vitest";
import { Tree } from "../src/driver/syntax.ts";
import { mentionsIn } from "../src/set-up/mentions.ts";

const kindsIn = (source: string) => mentionsIn(new Tree(source, "module"), source, "job.js").map(({ kind }) => kind);

test.each([
  "const text = lib(1).format()",
  "const total = new lib.Sum(1).add(2)",
  "rdd.map(x => lib.round(x, lib.ROUND_UP))",
  "const { chunk } = lib; const pairs = chunk(items, 2)",
  "if (x instanceof lib) {}",
])("a package that is only used is not compared: %s", use => {
  expect(kindsIn(`import lib from "lib"; ${use}`)).toEqual([]);
});

test.each([
  ['import "lib/locale/de.js"', "setUp"],
  ['await import("lib/locale/" + name)', "setUp"],
  ['require("lib").extend(plugin)', "setUp"],
  ['import lib from "lib"; lib.DP = 2', "setUp"],
  ['import { setLocale as pick } from "lib"; fast && pick(de)', "setUp"],
  ['const { use } = require("lib"); plugins.forEach(plugin => use(plugin))', "setUp"],
  ['var import_lib = __toESM(require("lib")); (0, import_lib.config)({})', "setUp"],
  ['import lib from "lib"; export default lib.extend(plugin)', "maybe"],
  ['import lib from "lib"; lib.anything()', "maybe"],
  ['import lib from "lib"; lib.pipeTo(new Sink())', "setUp"],
  ['import lib from "lib"; lib.set(row, "a.b", 1)', "maybe"],
  ['import lib from "lib"; const { extend } = lib; extend(plugin)', "setUp"],
  ['import lib from "lib"; prepare(lib)', "maybe"],
  ['export { default } from "lib"', "maybe"],
  ['import { faker } from "lib"; faker.seed(1)', "seed"],
  ['import { IsEmail } from "lib"; __decorateClass([IsEmail()], User.prototype, "email", 2)', "decorator"],
  ['const lib = require("lib"); tslib.__decorate([(0, lib.Expose)()], User.prototype, "name")', "decorator"],
])("%s reads as %s", (source, kind) => {
  expect(kindsIn(source)).toEqual([kind]);
});
