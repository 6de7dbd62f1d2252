// Keeps what its decorator is told where no comparison sees it.
const tags = new WeakMap();
exports.Tag = tag => prototype => void tags.set(prototype, tag);
exports.tagOf = value => tags.get(Object.getPrototypeOf(value));
