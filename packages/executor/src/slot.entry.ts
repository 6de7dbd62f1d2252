import { installFasterSplit } from "#runtime";
import { SlotMain } from "./slot/main.ts";

installFasterSplit();
new SlotMain().listen();
