import { runCases } from "./cases.mjs";

runCases().then(outcome => console.log(JSON.stringify(outcome)));
