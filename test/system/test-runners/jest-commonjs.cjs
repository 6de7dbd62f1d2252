const { afterAll, expect, jest: timers, test } = require("@jest/globals");
const [hibana, _, Decimal] = [require("hibana"), require("lodash"), require("decimal.js")];
const { triple } = require("./helpers.cjs");

require("./checks.cjs")({ test, expect, afterAll, timers, hibana, _, Decimal, triple });
