export { callSite } from "./driver/call-site.ts";
export { noteCallback } from "./driver/lexical-this.ts";
export { type ParsedFunction, parseForSlot } from "./driver/parse-for-slot.ts";
export { type Purpose, type Shipment, Shipper, type ShipperOptions } from "./driver/shipper.ts";
export { DRIVER_ONLY, type Handle, SHIP_AS } from "./markers.ts";
export type { Change } from "./set-up/parts.ts";
export { PackageState } from "./set-up/slot-state.ts";
export { type LoadedShipment, Receiver, type ReceiverOptions } from "./slot/receiver.ts";
export { type ShippedCode, textOf } from "./slot/shipped-code.ts";
