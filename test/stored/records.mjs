// What the object files under files/ hold: a partition for each way that a frame lays records out. Never change these.
export class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

export const PARTITIONS = [
  [0, 1, -2, 2 ** 31 - 1],
  [0.5, -0, Number.NaN, Infinity, 2 ** 53],
  ["", "plain", "café", "long ".repeat(20)],
  ["火花", "😀", "\ud800"],
  [true, false],
  [1n, -(2n ** 63n)],
  [new Date(0), new Date("2027-01-02T03:04:05.678Z")],
  [
    ["a", 1],
    ["b", 2],
  ],
  [
    { id: 1, tags: ["x"], note: null, inner: { ok: true } },
    { id: 2, tags: [], note: "n", inner: { ok: false } },
    { id: 3, tags: ["y", "z"], note: undefined, inner: { ok: true } },
  ],
  [new Point(1, 2), new Point(3, 4.5)],
  [Buffer.from("bytes"), Buffer.alloc(0)],
  [new Float64Array([1.5, 2]), new Float64Array([3, 4])],
  [
    1,
    "a",
    null,
    undefined,
    2n ** 100n,
    new Map([["k", new Set([1])]]),
    new Int16Array([-1]),
    [[], {}],
    new Point(0, ""),
  ],
  Array.from({ length: 4100 }, (_, n) => n % 2 === 0),
  [],
];
