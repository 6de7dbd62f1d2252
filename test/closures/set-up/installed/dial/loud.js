require("./index.js").register("loud", n => `${n}!`);
