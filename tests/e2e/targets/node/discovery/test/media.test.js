const { seek } = require('..');

seek('at 10: https://videos.example.com/intro');
