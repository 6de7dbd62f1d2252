Object.defineProperty(String.prototype, "shouted", {
  configurable: true,
  get() {
    return this.toUpperCase();
  },
});
