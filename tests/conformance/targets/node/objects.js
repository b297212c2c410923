function set(make, path) {
  const keys = path.split('.');
  const last = keys.pop();
  const root = make();
  let object = root;
  for (const key of keys) object = object[key] ??= make();
  object[last] = '1'; // sink
  return JSON.stringify(root);
}

exports.plain = (path) => set(() => ({}), path);
exports.bare = (path) => set(() => Object.create(null), path);
