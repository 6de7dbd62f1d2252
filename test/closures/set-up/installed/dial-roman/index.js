require("dial").register("roman", n => "I".repeat(n));
