// biome-ignore-all lint: these are the ways in which people write JavaScript, good and bad.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { readFile } from "node:fs/promises";
import net from "node:net";
import * as path from "node:path";
import { env } from "node:process";
import { promisify } from "node:util";
import zlib from "node:zlib";
import Decimal from "decimal.js";
import * as hibana from "hibana";
import _ from "lodash";
import { customAlphabet, nanoid } from "nanoid";
import { z } from "zod";
import * as helpers from "./helpers.mjs";
import greet, { calls, calls as callsSoFar, count, Shape, scale } from "./helpers.mjs";

const { run, send, shipper, close } = hibana.connect();
const same = assert.deepEqual;
const refused = (fn, pattern, ...records) => assert.rejects(run(fn, ...records), pattern);

var topLevel = 5;
let total = 0;
const add = n => (total += n);
const isEven = n => n === 0 || isOdd(n - 1);
function isOdd(n) {
  return n !== 0 && isEven(n - 1);
}
function counter() {
  let n = 0;
  return { inc: () => ++n, get: () => n };
}

class Square extends Shape {
  static unit = new Square(1);
  sides = 4;
  constructor(size) {
    super("square");
    this.size = size;
  }
  get area() {
    return this.size ** 2;
  }
  describe() {
    return `${super.describe()} of ${this.area}`;
  }
}

class Secret {
  static #made = 10;
  #value;
  constructor(value) {
    this.#value = value;
    Secret.#made++;
  }
  reveal() {
    return [this.#value, Secret.#made];
  }
  leak() {
    return () => this.#value;
  }
}

const cases = {
  async "variables, shadowing, loops and recursion"() {
    const k = 2;
    const made = [];
    for (let i = 0; i < 3; i++) made.push(() => i * k);
    same(await run(() => [topLevel, made.map(f => f()), (k => k)(9), isEven(10), isOdd(10)]), [
      5,
      [0, 2, 4],
      9,
      true,
      false,
    ]);
  },
  async "a function that is replaced by its memoised self"() {
    let steps = 0;
    function fib(n) {
      steps++;
      return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }
    fib = _.memoize(fib);
    same(await run(() => [fib(20), steps]), [6765, 21]);
  },
  async "the user's modules"() {
    same(await run(() => [greet("you"), scale(2), helpers.scale(helpers.RATE)]), ["hello you", 6, 9]);
  },
  async "built-in modules"() {
    const sleep = promisify(setTimeout);
    const { log } = console;
    const { promises } = fs;
    const result = await run(async () => {
      await sleep(1);
      const hash = createHash("md5").update("a").digest("hex").slice(0, 4);
      return [path.basename("/a/b"), fs.existsSync("/"), hash, readFile === promises.readFile, log === console.log];
    });
    same(result, ["b", true, "0cc1", true, true]);
  },
  async "promisified functions"() {
    const factor = 2;
    const [gzip, gunzip] = [promisify(zlib.gzip), promisify(zlib.gunzip)];
    const times = promisify((n, done) => done(null, n * factor));
    same(await run(async () => [String(await gunzip(await gzip("text"))), await times(4)]), ["text", 8]);
  },
  async "built-in and bound functions"() {
    same([await run(Math.sqrt, 9), await run(Number, "4"), await run(parseInt, "12")], [3, 4, 12]);
    const bound = function (a, b) {
      return this.base + a + b;
    }.bind({ base: 1 }, 2);
    same(await run(bound, 3), 6);
  },
  async "generators, async functions, methods and accessors"() {
    const key = "computed";
    const object = {
      base: 2,
      *upTo(n) {
        for (let i = 0; i < n; i++) yield i;
      },
      async twice(x) {
        return x * this.base;
      },
      get next() {
        return this.base + 1;
      },
      [key]() {
        return key;
      },
    };
    same(await run(async () => [[...object.upTo(2)], await object.twice(4), object.next, object.computed()]), [
      [0, 1],
      8,
      3,
      "computed",
    ]);
  },
  async "lodash, and functions that it makes"() {
    const sum3 = _.curry((a, b, c) => a + b + c)(1);
    const { chunk } = _;
    same(await run(() => [_.uniq([1, 1, 2]), chunk([1, 2], 1), sum3(2)(3), _([1, 2]).map(scale).value()]), [
      [1, 2],
      [[1], [2]],
      6,
      [3, 6],
    ]);
  },
  async "a package that is only an ES module"() {
    const digits = customAlphabet("7", 3);
    same(await run(() => [nanoid().length, digits()]), [21, "777"]);
  },
  async "a zod schema"() {
    const least = 2;
    const schema = z.object({ n: z.number().refine(n => n >= least), s: z.string().optional() });
    same(
      await run(() => [schema.safeParse({ n: 3 }).success, schema.safeParse({ n: 1 }).success, z.string().parse("a")]),
      [true, false, "a"],
    );
  },
  async "instances of a package's class, there and back"() {
    const made = await run(() => new Decimal("0.1").plus("0.2"));
    assert(made instanceof Decimal && made.times(2).equals("0.6"));
    const tenth = new Decimal("0.1");
    same(await run(d => [d instanceof Decimal, d.plus(tenth).toString()], made), [true, "0.4"]);
  },
  async "inheritance, statics, fields and getters"() {
    const [square, text, made] = await run(() => [new Square(2), Square.unit.describe(), Shape.made]);
    assert(square instanceof Square);
    same([square.sides, text, made, Shape.made], [4, "square x3 of 1", 2, 1]);
    same(await run(s => s.describe(), square), "square x3 of 4");
    same(await run(s => [s instanceof Shape, Shape.made], square), [true, 1]);
  },
  async "computed keys, mixins, late members and methods that are bound"() {
    const name = "hello";
    const tag = Symbol("tag");
    const Loud = Base =>
      class extends Base {
        describe() {
          return super.describe().toUpperCase();
        }
      };
    class Odd extends Loud(Shape) {
      constructor() {
        super("odd");
        this.describe = this.describe.bind(this);
      }
      [name]() {
        return 1;
      }
      static [tag]() {
        return 2;
      }
      *[Symbol.iterator]() {
        yield 3;
      }
    }
    Odd.prototype.late = () => 4;
    const odd = new Odd();
    Shape.made--;
    const { describe } = odd;
    same(await run(() => [odd.hello(), Odd[tag](), ...odd, odd.late(), describe()]), [1, 2, 3, 4, "ODD X3"]);
  },
  async "classes written with prototypes"() {
    function Animal(name) {
      this.name = name;
    }
    Animal.prototype.speak = function () {
      return `${this.name} speaks`;
    };
    function Dog(name) {
      Animal.call(this, name);
    }
    Dog.prototype = Object.create(Animal.prototype);
    const dog = await run(() => new Dog("rex"));
    assert(dog instanceof Dog);
    same(await run(d => [d instanceof Animal, d.speak()], dog), [true, "rex speaks"]);
  },
  async "subclasses of built-in classes"() {
    class Tally extends Map {
      bump(key) {
        return this.set(key, (this.get(key) ?? 0) + 1).get(key);
      }
    }
    class Failure extends Error {
      code = 7;
    }
    class Bell extends EventEmitter {}
    const [tally, failure, bell] = [new Tally([["a", 1]]), new Failure("no"), new Bell()];
    bell.on("ring", () => tally.bump("a"));
    same(
      await run(() => [bell.emit("ring"), tally.bump("a"), failure instanceof Failure, failure.message, failure.code]),
      [true, 3, true, "no", 7],
    );
  },
  async "#private members work inside a task, and cannot leave or enter it"() {
    same(await run(() => new Secret(1).reveal()), [1, 11]);
    same(await run(() => new Secret(2).reveal()), [2, 11]);
    await refused(() => new Secret(1), /#private/);
    const secret = new Secret(1);
    await refused(() => secret.reveal(), /#private members: fn -> \w+\./);
    await refused(s => s, /#private/, secret);
    await refused(secret.leak(), /uses `#\w+` apart from its class/);
  },
  async "a class that is declared inside a task"() {
    await refused(() => new (class Local {})(), /declare it outside/);
  },
  async "an arrow's this"() {
    class Job {
      k = 4;
      socket = new net.Socket();
      async inline() {
        await null;
        return run(x => x * this.k, 2);
      }
      named() {
        const f = x => x + this.k;
        return run(f, 2);
      }
      twice(x) {
        return x * 2 * this.k;
      }
      throughMethod() {
        return run(x => this.twice(x), 2);
      }
      make() {
        return x => x * this.k;
      }
    }
    class Field {
      k = 5;
      f = x => x * this.k;
    }
    const [job, field] = [new Job(), new Field()];
    same(
      [await job.inline(), await job.named(), await job.throughMethod(), await run(x => field.f(x), 2)],
      [8, 6, 16, 10],
    );
    same([await run(job.make(), 2), await run(field.f, 2)], [job.make()(2), 10]);
    const calls = [];
    const watcher = {
      k: 3,
      plain() {
        return ({ n } = calls.push("default")) => calls.push("body") && n * this.k;
      },
      suspended() {
        return async x => x * this.k;
      },
    };
    same([await run(watcher.plain(), { n: 2 }), calls], [6, []]);
    await refused(watcher.suspended(), /`this` cannot be read/);
  },
  async "import() of a literal"() {
    const result = await run(async () => [
      (await import("node:os")).EOL,
      (await import("lodash")).default.sum([1, 2]),
      (await import("./lazy.mjs")).shout("a"),
    ]);
    same(result, ["\n", 3, "A!"]);
    await refused(name => import(/* @vite-ignore */ name), /names it in a literal/, "./lazy.mjs");
  },
  async "the environment"() {
    process.env.PASSED = process.env.FORGOTTEN = "on the driver";
    same(await run(() => [process.env.PASSED, env.PASSED, process.env.NOWHERE]), [
      "on the slot",
      "on the slot",
      undefined,
    ]);
    await refused(() => process.env.FORGOTTEN, /--env FORGOTTEN/);
    await refused(() => env["FORGOTTEN"], /--env FORGOTTEN/);
    await refused(() => {
      const { FORGOTTEN } = process.env;
      return FORGOTTEN;
    }, /--env FORGOTTEN/);
  },
  async "data of every kind"() {
    const data = {
      map: new Map([[{ a: 1 }, new Set([1n])]]),
      when: new Date(5),
      pattern: /a/gi,
      floats: new Float32Array([1.5]),
      bytes: Buffer.from("abc"),
      odd: [undefined, null, NaN, -0, "\ud800"],
      bare: Object.assign(Object.create(null), { a: 1 }),
    };
    same(await run(() => data), data);
    const [url, collator, frozen] = [
      new URL("http://a/b?c=1"),
      new Intl.Collator("en", { numeric: true }),
      Object.freeze([1]),
    ];
    const sparse = [1, , 3];
    same(
      await run(() => [
        url.searchParams.get("c"),
        ["10", "9"].sort(collator.compare),
        Object.isFrozen(frozen),
        1 in sparse,
      ]),
      ["1", ["9", "10"], true, false],
    );
  },
  async "identity: cycles, weak maps, shared buffers and rows of a large table"() {
    const ring = {};
    ring.next = { next: ring };
    const notes = new WeakMap([[ring, "kept"]]);
    const float = new Float64Array(1);
    const bits = new Uint8Array(float.buffer, 7);
    const rows = Array.from({ length: 500 }, (_, id) => ({ id, tags: [id] }));
    const deep = { row: { is: rows[321] } };
    const result = await run(() => {
      float[0] = -0;
      return [ring.next.next === ring, notes.get(ring), bits[0], rows.indexOf(deep.row.is)];
    });
    same(result, [true, "kept", 128, 321]);
  },
  async "the fields of typed arrays and buffers"() {
    class Matrix extends Float64Array {
      constructor(rows, columns) {
        super(rows * columns);
        this.rows = rows;
      }
    }
    const matrix = new Matrix(2, 3);
    const others = [new Float32Array(5000), Buffer.from("ab"), new DataView(new ArrayBuffer(2)), new ArrayBuffer(2)];
    for (const [index, other] of others.entries()) other.tag = { index };
    same(await run(() => [matrix.rows, matrix.length, ...others.map(({ tag }) => tag.index)]), [2, 6, 0, 1, 2, 3]);
  },
  async "large and deep data"() {
    const numbers = Array.from({ length: 200_000 }, (_, i) => i / 2);
    const byName = new Map(Array.from({ length: 1000 }, (_, i) => [`k${i}`, { i }]));
    let list = null;
    for (let i = 0; i < 20_000; i++) list = { rest: list };
    const length = node => {
      let n = 0;
      for (; node; node = node.rest) n++;
      return n;
    };
    same(await run(() => [numbers.at(-1), byName.get("k999").i, length(list)]), [99_999.5, 999, 20_000]);
  },
  async "a large table of instances keeps their classes and identities"() {
    class Shape {
      constructor(side) {
        this.side = side;
      }
      get area() {
        return this.side ** 2;
      }
    }
    class Cube extends Shape {
      get area() {
        return 6 * super.area;
      }
    }
    const shapes = Array.from({ length: 500 }, (_, i) => new (i % 2 ? Cube : Shape)(i));
    same(await run(() => [shapes[2].area, shapes[3].area, shapes[3] instanceof Cube]), [4, 54, true]);
    const chosen = shapes[77];
    same(await run(() => shapes.indexOf(chosen)), 77);
  },
  async "Number and parseFloat give what they give on the driver"() {
    const texts = ["", "-", "-0", "0.0", "1.", ".5", "-.5", "1e3", "0x10", " 7", "7 ", "1.2.3", "007", "12px", null];
    for (let i = 1; i < 3000; i++) texts.push(String(Math.sin(i) * 10 ** (i % 14)).slice(0, 3 + (i % 16)));
    const read = () => [texts.map(Number), texts.map(text => parseFloat(text))];
    same(await run(read), read());
    same(await run(() => [Number("1"), Number(), Number.MAX_VALUE, Number === (1).constructor]), [
      1,
      0,
      Number.MAX_VALUE,
      true,
    ]);
  },
  async "a variable is shared within a task, and fresh for the next"() {
    const one = counter();
    const shipment = await shipper.capture([
      { value: () => [add(2), add(3), { total }, one.inc(), one.get()], label: "fn" },
    ]);
    const first = await send(shipment);
    same([first[1], Object.values(first[2]), first[4]], [5, [5], 1]);
    same(await send(shipment), first);
    same([total, one.get()], [0, 0]);
  },
  async "roots share their state, which is taken at the call"() {
    let n = 1;
    const capturing = shipper.capture([
      { value: get => (n++, get()), label: "first" },
      { value: () => n, label: "second" },
    ]);
    n = 100;
    same(await send(await capturing), 2);
  },
  async "two calls of one factory keep their own variables"() {
    const [a, b] = [counter(), counter()];
    same(await run(() => [a.inc(), a.inc(), b.inc(), a.get(), b.get()]), [1, 2, 1, 2, 1]);
    const { inc } = counter();
    const { get } = counter();
    await refused(() => [inc(), get()], /may or may not share it/);
    const copies = [counter().inc, counter().inc];
    same(await run(() => copies.map(up => up())), [1, 1]);
    const { inc: up, get: read } = counter();
    same(await run(() => [up(), read()]), [1, 1]);
    same([a.get(), get(), read()], [0, 0, 0]);
  },
  async "an exported variable that a task assigns is right or refused"() {
    for (const fn of [() => [count(), calls], () => [count(), callsSoFar], () => [count(), helpers.calls]]) {
      const result = await run(fn).catch(error => error.message);
      if (typeof result === "string") assert.match(result, /imported variable that a task assigns/);
      else same(result, [1, 1]);
    }
  },
  async "a variable that is not initialised yet"() {
    let unset;
    same(await run(() => unset), undefined);
    await refused(() => later, /not initialised yet: fn -> \w+/);
    await refused(() => computed, /not initialised yet: fn -> \w+/);
    const later = { a: 1 };
    const computed = scale(unset);
    unset = 1;
  },
  async "what cannot travel is named by its path"() {
    const cfg = { db: { sock: new net.Socket() } };
    const use = () => cfg.db;
    await refused(() => use(), /Cannot ship a Socket: fn -> \w+ -> \w+\.db\.sock\. /);
    const held = {
      promise: Promise.resolve(),
      proxy: new Proxy({}, {}),
      timer: setTimeout(() => {}),
      keys: new Map().keys(),
    };
    const { promise, proxy, timer, keys } = held;
    await refused(() => promise, /a Promise: fn -> \w+\. Await/);
    await refused(() => proxy, /a Proxy: fn -> \w+\./);
    await refused(() => timer, /a Timeout: fn -> \w+\./);
    await refused(() => keys, /a Map Iterator: fn -> \w+\. Spread/);
    await refused(new Function("x", "return eval(x)"), /calls eval/);
    const child = {
      toString() {
        return super.toString();
      },
    };
    await refused(() => `${child}`, /`super`.*\.toString/);
  },
  async "handles, well-known values and the driver's own objects"() {
    const handle = { [hibana.SHIP_AS]: () => ({ kind: "k", id: "1", data: { f: scale } }) };
    same(await run(() => [handle.id, handle.keys, handle.data.f(1), hibana.where()]), ["1", ["f"], 3, "slot"]);
    const sc = { [hibana.DRIVER_ONLY]: "It stays on the driver." };
    class Report {
      save() {
        return sc;
      }
    }
    await refused(() => new Report(), /It stays on the driver\. A class travels whole/);
  },
  async "a stack names the user's file and line"() {
    let n = 0;
    const bump = () => n++;
    const [, line] = hibana.callSite().split(":");
    const error = await run(() => {
      n += bump() + n + n + n + n + n + n + n + n;
      throw new Error("boom");
    }).catch(error => error);
    assert.match(error.stack, new RegExp(`^Error: boom\\n +at .*cases\\.\\w+:${Number(line) + 3}:\\d+\\)?$`));
  },
};

/** Gives the number of cases that passed, and the errors of the others. */
export async function runCases(skipped = /^$/) {
  const outcome = { passed: 0, failures: {} };
  for (const [name, check] of Object.entries(cases).filter(([name]) => !skipped.test(name))) {
    await check().then(
      () => outcome.passed++,
      error => (outcome.failures[name] = error.stack),
    );
  }
  close();
  return outcome;
}
