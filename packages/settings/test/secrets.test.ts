import fc from "fast-check";
import { expect, test } from "vitest";
import { SecretMask, secretsIn } from "../src/secrets.ts";

test("what the settings page hides is masked, but not what is too short to tell from ordinary text", () => {
  const conf = {
    "spark.executorEnv.DEBUG": "1",
    "spark.executorEnv.DB": "pg://me:in-a-variable@db/x",
    "my.db": "pg://me:in-a-url@db/x?sig=in-a-query",
    "my.colour": "vermilion",
  };
  const mask = new SecretMask(secretsIn(conf, { AWS_SECRET_ACCESS_KEY: "aws/key+", HOME: "/home/me" }));
  expect(mask.apply("1 vermilion /home/me in-a-variable in-a-url in-a-query aws/key+")).toBe(
    "1 vermilion /home/me (hidden) (hidden) (hidden) (hidden)",
  );
});

test("a variable that holds a word, a number, a date or a path is masked only if its name says so", () => {
  const ordinary = { NODE_ENV: "production", N: "100000", SINCE: "2024-02-01", OUT: "/data/out" };
  const variables = Object.entries({ ...ordinary, DB_PASS: "swordfish", OTHER: "x7Kq29fLm" });
  const conf = Object.fromEntries(variables.map(([name, value]) => [`spark.executorEnv.${name}`, value]));
  expect(new SecretMask(secretsIn(conf, {})).apply(variables.map(([, value]) => value).join(" "))).toBe(
    "production 100000 2024-02-01 /data/out (hidden) (hidden)",
  );
});

test("a secret is masked when it is escaped, cut into lines or overlaps another", () => {
  const mask = new SecretMask(['a"b\\c/d', "first line\nsecond line", "abcdefgh", "efghijkl"]);
  expect(mask.apply(`${JSON.stringify('a"b\\c/d')} ${encodeURIComponent('a"b\\c/d')}`)).toBe('"(hidden)" (hidden)');
  expect(mask.apply("> second line\n")).toBe("> (hidden)\n");
  expect(mask.apply("-abcdefghijkl-")).toBe("-(hidden)-");
});

test("a stream shows no secret and loses no other text, wherever it is cut", () => {
  const secrets = ["aabaab", "baabba", "火火火火火火"];
  const mask = new SecretMask(secrets, "latin1");
  const texts = fc.array(fc.constantFrom(...secrets, "a", "b", "火", " ", "\n")).map(words => words.join(""));
  const cutAnywhere = fc.property(texts, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (text, lengths) => {
    const bytes = Buffer.from(text).toString("latin1");
    let [shown, held] = ["", ""];
    for (let position = 0; position < bytes.length; ) {
      held += bytes.slice(position, (position += lengths.next().value));
      const settled = mask.settledLength(held);
      shown += mask.apply(held.slice(0, settled));
      held = held.slice(settled);
      if (bytes[position - 1] === "\n") expect(held).toBe("");
    }
    expect(shown + mask.apply(held)).toBe(mask.apply(bytes));
  });
  fc.assert(cutAnywhere, { seed: 1, numRuns: 500 });
});
