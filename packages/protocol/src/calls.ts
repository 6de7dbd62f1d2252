import { addAbortListener } from "node:events";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as grpc from "@grpc/grpc-js";

/** Thrown by a handler, to end its call with this status. */
export class CallError extends Error {
  readonly code: grpc.status;
  readonly details: string;

  constructor(code: grpc.status, details: string) {
    super(details);
    this.code = code;
    this.details = details;
  }
}

function statusOf(error: unknown): { code: grpc.status; details: string } {
  const { code, details, message } = error as grpc.ServiceError;
  return typeof code === "number" ? { code, details } : { code: grpc.status.INTERNAL, details: message };
}

/** Ends a call that is being served, after what has been written to it. */
export function failCall(call: Writable, error: unknown): void {
  if (!call.writableEnded) call.emit("error", statusOf(error));
}

/** The handler of a method with one response. What `answer` throws becomes the call's status. */
export function answering<Call, Response>(
  answer: (call: Call) => NoInfer<Response> | Promise<NoInfer<Response>>,
): (call: Call, done: grpc.sendUnaryData<Response>) => void {
  return async (call, done) => {
    try {
      done(null, await answer(call));
    } catch (error) {
      done(statusOf(error));
    }
  };
}

/** The handler of a method whose responses `write` sends. The call ends when it settles. */
export function streaming<Call extends Writable>(write: (call: Call) => Promise<void>): (call: Call) => void {
  return call =>
    write(call).then(
      () => call.end(),
      error => failCall(call, error),
    );
}

/** Hands over the messages of a call that is being served, until it has been ended. A throw ends it. */
export function onEachMessage<Message>(call: Writable, receive: (message: Message) => void): void {
  call.on("data", (message: Message) => {
    try {
      if (!call.writableEnded) receive(message);
    } catch (error) {
      failCall(call, error);
    }
  });
}

export function unary<Response>(start: (done: grpc.requestCallback<Response>) => void): Promise<Response> {
  return new Promise((resolve, reject) => start((error, response) => (error ? reject(error) : resolve(response!))));
}

/** Writes, and waits while the reader is behind. Resolves to false once the call is over. */
export async function writeWhenReady(call: Writable, message: object): Promise<boolean> {
  if (call.destroyed || call.writableEnded) return false;
  if (call.write(message)) return true;
  return new Promise(resolve => {
    const settle = (open: boolean): void => {
      call.off("drain", drained).off("close", closed).off("status", closed);
      resolve(open);
    };
    const [drained, closed] = [() => settle(true), () => settle(false)];
    call.on("drain", drained).on("close", closed).on("status", closed);
  });
}

/**
 * Hands over a call's messages, and resolves with the reason for its end. A call that gets no first message in time is
 * cancelled: keepalive does not cover a connection that never finishes opening.
 */
export function followCall<Message>(
  call: grpc.ClientReadableStream<Message>,
  answerWithinMs: number,
  receive: (message: Message) => void,
): Promise<CallError> {
  return new Promise(resolve => {
    let over = false;
    const end = (code: grpc.status, details: string): void => {
      over = true;
      clearTimeout(timer);
      resolve(new CallError(code, details));
      call.cancel();
    };
    const timer = setTimeout(() => end(grpc.status.DEADLINE_EXCEEDED, "no answer"), answerWithinMs);
    call.on("error", ({ code, details }: grpc.ServiceError) => end(code, details));
    call.on("status", ({ code }) => code === grpc.status.OK && setImmediate(end, code, "the call was ended"));
    call.on("data", (message: Message) => {
      clearTimeout(timer);
      try {
        if (!over) receive(message);
      } catch (error) {
        end(grpc.status.DATA_LOSS, (error as Error).message);
      }
    });
  });
}

/** Stops waiting on abort. The work itself goes on, since others may share it. */
export function orAbort<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

const FIRST_DELAY_MS = 25;
const MAX_DELAY_MS = 500;

/** The pauses between tries. They stay short, so that a peer that returns is found at once however long it was away. */
export class Backoff {
  #delayMs = FIRST_DELAY_MS;

  reset(): void {
    this.#delayMs = FIRST_DELAY_MS;
  }

  /** Returns early on abort. */
  async wait(signal?: AbortSignal): Promise<void> {
    const jitteredMs = this.#delayMs * (0.5 + Math.random() / 2);
    this.#delayMs = Math.min(this.#delayMs * 2, MAX_DELAY_MS);
    await sleep(jitteredMs, undefined, { signal }).catch(() => {});
  }
}
