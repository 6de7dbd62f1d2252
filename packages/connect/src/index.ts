export { type ConnectServer, startConnectServer } from "./server.ts";
