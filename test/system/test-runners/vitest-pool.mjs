import Decimal from "decimal.js";
import * as hibana from "hibana";
import _ from "lodash";
import { afterAll, expect, test, vi as timers } from "vitest";
import checks from "./checks.cjs";
import { triple } from "./helpers.cjs";

checks({ test, expect, afterAll, timers, hibana, _, Decimal, triple });
