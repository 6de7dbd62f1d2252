exports.double = x => x * 2;
exports.quadruple = function (x) {
  return this.double(this.double(x));
};
