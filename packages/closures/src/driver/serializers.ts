import { HibanaError } from "#base";
import {
  addSerializer,
  isRegistered,
  registeredSerializers,
  removeSerializer,
  type Serializer,
  serializerOf,
} from "#records";
import { type Handle, SHIP_AS } from "../markers.ts";
import { className } from "../reflection.ts";

/** Among a shipment's classes, stands for all the serializers. */
export const SERIALIZERS_PREFIX = "serializers:";

/** Records have forms of their own for these. */
const NATIVE_FORMS = /^(Object|Function|Array|Map|Set|Date|RegExp|Buffer|\w+Array|ArrayBuffer|DataView)$/;

let registrations = 0;

/** `ship` throws for what cannot travel, which would otherwise fail every later job. */
export function registerSerializer(
  prototype: object,
  { encode, decode }: Pick<Serializer, "encode" | "decode">,
  ship: (roots: ReturnType<typeof serializerRoots>) => void,
): void {
  const name = className(prototype);
  const earlier = serializerOf(prototype);
  if (
    earlier ? !isRegistered(earlier) : NATIVE_FORMS.test(name) && Reflect.get(globalThis, name)?.prototype === prototype
  )
    throw new HibanaError(`${name} travels as it is, and cannot be given a serializer. Register a subclass instead.`);
  const taken = new Set(["URL", "URLSearchParams", ...registeredSerializers().map(({ id }) => id)]);
  let id = earlier?.id ?? name;
  for (let copy = 2; !earlier && taken.has(id); copy++) id = `${name}.${copy}`;
  addSerializer({ id, prototype, encode, decode });
  try {
    ship(serializerRoots());
  } catch (error) {
    if (earlier) addSerializer(earlier);
    else removeSerializer(serializerOf(prototype)!);
    throw error;
  }
  registrations++;
}

/** What every job needs besides its own classes. The name changes with each registration. */
export const serializerClasses = (): string[] => (registrations > 0 ? [SERIALIZERS_PREFIX + registrations] : []);

/** Values that register the serializers in the slot that revives them. */
export function serializerRoots(): { value: unknown; label: string }[] {
  return registeredSerializers().map(serializer => ({
    value: { [SHIP_AS]: (): Handle => ({ kind: "serializer", id: serializer.id, data: serializer }) },
    label: `the serializer of ${serializer.id}`,
  }));
}
