function set(make, path) {
  const keys = path.split('.');
  const last = keys.pop();
  let object = make();
  for (const key of keys) object = object[key] ??= make();
  object[last] = '1'; // sink
}

exports.plain = (path) => set(() => ({}), path);
exports.bare = (path) => set(() => Object.create(null), path);
