// An HTTP/2 server, and curl as its client.
const pem = require("fs").readFileSync("peer.pem");
const server = require("http2").createSecureServer({ key: pem, cert: pem }, (request, reply) => {
  reply.end(`answer to ${request.url}`);
});
server.listen(0, "127.0.0.1", () => {
  const url = `https://localhost:${server.address().port}/${process.argv[2]}`;
  const options = ["--http2", "--insecure", "--noproxy", "*", url];
  require("child_process").execFile("curl", options, (error) => process.exit(error ? 1 : 0));
});
