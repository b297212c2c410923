// A handler without a framework, flawed on purpose.
module.exports = (req, res) => res.end(`<p>${new URL(req.url, 'http://x.test').searchParams.get('q')}`); // sink
