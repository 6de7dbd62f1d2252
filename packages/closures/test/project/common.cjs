const assert = require("node:assert/strict");
const { connect } = require("hibana");
const _ = require("lodash");
const units = require("./units.cjs");

const { run, close } = connect();

function sloppy() {
  for (implicit = 0; implicit < 3; implicit++);
  return [implicit, this === globalThis];
}

async function main() {
  assert.deepEqual(await run(() => [units.double(2), units.quadruple(2), _.sum([1, 2])]), [4, 8, 3]);
  assert.deepEqual(await run(() => sloppy()), [3, true]);
  assert.deepEqual(await run(() => __filename), __filename);
  const inside = () => [require("node:os").EOL, require("lodash").max([1, 2]), require("./units.cjs").double(4)];
  assert.deepEqual(await run(inside), ["\n", 2, 8]);
  await assert.rejects(
    run(name => require(name), "./units.cjs" + "x"),
    /names it in a literal/,
  );
  console.log("all passed");
}

main().finally(close);
