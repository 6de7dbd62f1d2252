export { callSite } from "./driver/call-site.ts";
export { noteCallback } from "./driver/lexical-this.ts";
export { type Shipment, Shipper, type ShipperOptions } from "./driver/shipper.ts";
export { DRIVER_ONLY, type Handle, SHIP_AS } from "./markers.ts";
export { type LoadedShipment, Receiver, type ReceiverOptions } from "./slot/receiver.ts";
