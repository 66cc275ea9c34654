// Runs the statements of a JSON array on stdin in one engine, and prints their results as a JSON array.
// usage: node run.js FOLDER

const fs = require('node:fs');
const { createRequire } = require('node:module');

/** @type {{ Session: new (folder: string) => { query(sql: string, format: string): string } }} */
const { Session } = createRequire(__filename)('chdb');

const session = new Session(process.argv[2]);
/** @type {string[]} */
const statements = JSON.parse(fs.readFileSync(0, 'utf8'));
console.log(JSON.stringify(statements.map((sql) => session.query(sql, 'JSONEachRow'))));
