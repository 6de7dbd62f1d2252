// Tables for `given`, as [rows, schema].
export const staff = [
  [
    [1, "Ines", "ops", 5200, 1.5],
    [2, "Kofi", "ops", 4100, null],
    [3, "Mei", "lab", 6100, 0.25],
    [4, "Omar", "lab", 6100, 2.75],
    [5, "Pia", "lab", 3900, null],
    [6, "Ravi", null, 4500, 0.5],
    [7, "Sol", "art", null, null],
  ],
  "id int, name string, dept string, pay int, bonus double",
];
export const depts = [
  [
    ["ops", "Porto"],
    ["lab", "Accra"],
    ["lab", "Kyoto"],
    ["law", "Lima"],
    [null, "Nowhere"],
  ],
  "dept string, city string",
];
export const tagged = [
  [
    [1, ["a", "b"]],
    [2, []],
    [3, null],
    [4, ["c", null]],
  ],
  "id int, tags array<string>",
];
