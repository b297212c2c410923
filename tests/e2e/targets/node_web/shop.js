// An Express application, flawed on purpose. EXPRESS names the package, so 4 and 5 both run it.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const express = require(process.env.EXPRESS);
const upload = require('multer')({ preservePath: true });

const NOTES = path.join(__dirname, 'notes');
const guarded = (fn) => (req, res, next) => Promise.resolve(fn(req, res, next)).catch(next);

const app = express();
app.use(express.json(), require('cookie-parser')());
app.use('/static', express.static(NOTES));

app.get('/notes/:name', (req, res) => res.sendFile(req.params.name, { root: NOTES }));
app.get('/download', (req, res) => res.sendFile(path.join(NOTES, `${req.cookies.note}`))); // sink
app.get('/throws', (req, res) => res.json(JSON.parse(req.query.text)));
app.post('/upload', upload.single('note'), (req, res) => {
  fs.writeFileSync(path.join(NOTES, req.file.originalname), req.file.buffer); // sink
  res.end();
});

const orders = express.Router();
orders.route('/:id/label').post(
  guarded(async (req, res) => {
    const { customer } = req.body;
    res.json(`${execSync(`echo ${customer.address.city}`)}`); // sink
  }),
);
const admin = express();
admin.get('/hello', (req, res) => res.send(`<p>${req.get('X-Name')}</p>`)); // sink
app.use('/api/orders', orders).use('/admin', admin);

app.listen(3000);
