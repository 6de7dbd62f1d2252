import type { Node } from "@xmldom/xmldom";
import { HibanaError } from "#base";
import { INTEGER_BITS } from "#schema";
import { byText, type Call, library, type RowFunction, strict } from "./builtin.ts";
import { parseXml } from "./xml.ts";

/** The package's own types leave out `parse`. */
interface Path {
  evaluate(where: { node: Node; allowAnyNamespaceForNoPrefix: boolean }): {
    stringValue(): string;
    booleanValue(): boolean;
    numberValue(): number;
    nodeset(): { toArray(): Node[] };
  };
}

/** As Java narrows a double: NaN is 0, what is too large is the largest, and a short is the low bits of an int. */
function narrowed(number: number, bits: number): bigint {
  const limit = 2n ** BigInt(Math.max(bits, 32) - 1);
  const whole = Number.isNaN(number)
    ? 0n
    : number >= limit
      ? limit - 1n
      : number <= -limit
        ? -limit
        : BigInt(Math.trunc(number));
  return BigInt.asIntN(bits, whole);
}

export function xpath({ returns: { kind } }: Call): RowFunction {
  const pathOf = byText(path => library<{ parse(path: string): Path }>("xpath").parse(path));
  function evaluate(node: Node, path: string): unknown {
    const found = pathOf(path).evaluate({ node, allowAnyNamespaceForNoPrefix: true });
    if (kind === "array")
      return found
        .nodeset()
        .toArray()
        .map(each => each.nodeValue);
    if (kind === "string") return found.stringValue();
    if (kind === "boolean") return found.booleanValue();
    if (kind !== "short" && kind !== "integer" && kind !== "long") return found.numberValue();
    const whole = narrowed(found.numberValue(), INTEGER_BITS[kind]);
    return kind === "long" ? whole : Number(whole);
  }
  return strict((xml: string, path: string) => {
    if (xml === "" || path === "") return null;
    const document = parseXml(xml);
    try {
      return evaluate(document, path);
    } catch (cause) {
      throw new HibanaError(`The XPath '${path}' cannot be followed: ${(cause as Error).message}.`, { cause });
    }
  });
}
