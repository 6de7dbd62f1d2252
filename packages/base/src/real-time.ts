// The bundler puts these in place of the globals in the library, since a test may replace those with fake timers.
export { performance } from "node:perf_hooks";
export { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "node:timers";

// A fake `Date` that is already installed makes dates whose constructor is the real one.
const RealDate = new globalThis.Date().constructor as DateConstructor;
const { hrtime } = process.getBuiltinModule("node:vm").runInThisContext("process") as NodeJS.Process;
const queueMicrotask = (callback: () => void): void => void Promise.resolve().then(callback);

export { hrtime as "process.hrtime", queueMicrotask, RealDate as Date };
