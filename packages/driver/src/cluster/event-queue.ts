import type { EncodedBatch } from "#plan";

/** Past this, a driver whose master is away or stalled gives up its oldest batches. The pages then say so. */
const MAX_QUEUED_CHARACTERS = 16 * 2 ** 20;
/** So that a stalled call cannot buffer what the queue has given up. */
const MAX_BATCHES_IN_FLIGHT = 16;

/** Keeps batches of events until the master has stored them, so that its restart leaves no hole in the pages. */
export class EventQueue {
  readonly #batches: EncodedBatch[] = [];
  #characters = 0;
  #write: ((batch: EncodedBatch) => void) | undefined;
  /** The sequence numbers that the present call has been given and has not confirmed. */
  #inFlight: number[] = [];
  #sent = 0;

  add(batch: EncodedBatch): void {
    this.#batches.push(batch);
    this.#characters += batch.json.length;
    while (this.#characters > MAX_QUEUED_CHARACTERS) this.#dropOldest();
    this.#send(MAX_BATCHES_IN_FLIGHT);
  }

  /** A new call is sent everything again. The master passes over what it has. */
  connect(write: ((batch: EncodedBatch) => void) | undefined): void {
    this.#write = write;
    this.#inFlight = [];
    this.#sent = 0;
    this.#send(MAX_BATCHES_IN_FLIGHT);
  }

  confirm(sequence: number): void {
    while (this.#batches[0]?.sequence <= sequence) this.#dropOldest();
    this.#inFlight = this.#inFlight.filter(other => other > sequence);
    this.#send(MAX_BATCHES_IN_FLIGHT);
  }

  /** Sends the rest without waiting for the master, before a goodbye. */
  drain(): void {
    this.#send(Infinity);
  }

  #dropOldest(): void {
    this.#characters -= this.#batches.shift()!.json.length;
  }

  #send(window: number): void {
    for (const batch of this.#batches) {
      if (!this.#write || this.#inFlight.length >= window) return;
      if (batch.sequence <= this.#sent) continue;
      this.#inFlight.push((this.#sent = batch.sequence));
      this.#write(batch);
    }
  }
}
