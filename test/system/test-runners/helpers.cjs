exports.triple = n => 3 * n;
