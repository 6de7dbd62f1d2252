import net from "node:net";

export const socket = new net.Socket();
export const RATE = 3;
export let calls = 0;
export function count() {
  return ++calls;
}
export const scale = x => x * RATE;
export default function greet(name) {
  return `hello ${name}`;
}
export class Shape {
  static made = 0;
  constructor(name) {
    this.name = name;
    Shape.made++;
  }
  describe() {
    return `${this.name} x${RATE}`;
  }
}
