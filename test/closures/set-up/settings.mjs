import dial from "dial";
import "dial/loud.js";
import "dial-roman";

dial.digits = 1;

export { dial };
