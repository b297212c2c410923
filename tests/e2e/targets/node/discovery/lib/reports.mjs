export default (owner) => `SELECT * FROM reports WHERE owner = '${owner}'`;
