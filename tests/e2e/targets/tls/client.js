require("https").get(process.argv[2], { rejectUnauthorized: false }, (reply) => reply.resume());
