// Holds the JSON on stdin against a schema of draft 2020-12, formats included. Exits 1 if it does not fit.
// usage: node validate-json.js SCHEMA

const fs = require('node:fs');
const { Ajv2020 } = require('ajv/dist/2020');
const { fullFormats } = require('ajv-formats/dist/formats');

const ajv = new Ajv2020({ allErrors: true, formats: fullFormats });
const schema = JSON.parse(fs.readFileSync(process.argv[2] ?? '', 'utf8'));
if (!ajv.validate(schema, JSON.parse(fs.readFileSync(0, 'utf8')))) {
  console.error(ajv.errorsText());
  process.exitCode = 1;
}
