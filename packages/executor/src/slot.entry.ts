import { SlotMain } from "./slot/main.ts";

new SlotMain().listen();
