// usage: node graphql-agreement.js TACET
// Holds `tacet query` against graphql-js, and prints how many requests were compared and where the two differ.

const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const graphql = require('graphql');
const { good, bad } = require('./graphql-queries');

/** @typedef {import('./graphql-queries').Request} Request */

/** @param {string[]} args @param {string} [input] */
const tacet = (args, input) => spawnSync(process.argv[2], args, { input, encoding: 'utf8' }).stdout;

/** @param {Request} request @returns {Exclude<Request, string>} */
const partsOf = (request) => (typeof request === 'string' ? [request, {}] : request);

/** @param {Request} request @returns {graphql.FormattedExecutionResult} */
function ask(request) {
  const [source, variables, operation] = partsOf(request);
  const options = ['--variables', JSON.stringify(variables), ...(operation ? ['--operation', operation] : [])];
  return JSON.parse(tacet(['query', '-', ...options], source));
}

const introspection = ask(
  graphql.getIntrospectionQuery({
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
    oneOf: true,
  }),
);
assert.deepStrictEqual(introspection.errors, undefined);
const schema = graphql.buildClientSchema(/** @type {graphql.IntrospectionQuery} */ (/** @type {unknown} */ (introspection.data)));
graphql.assertValidSchema(schema);
assert.strictEqual(graphql.printSchema(schema), graphql.printSchema(graphql.buildSchema(tacet(['schema']))));

/** @type {string[]} */
const differences = [];

/** @param {Request} request @param {boolean} [valid] What both must say, if that is known. */
function compare(request, valid) {
  const [source, variableValues, operationName] = partsOf(request);
  /** @type {graphql.FormattedExecutionResult} */
  const theirs = JSON.parse(JSON.stringify(graphql.graphqlSync({ schema, source, variableValues, operationName })));
  const ours = ask(request);
  /** @param {string} what */
  const differ = (what) => differences.push(`${what}: ${JSON.stringify({ request, ours, theirs })}`);
  const runs = 'data' in theirs;
  /** @param {graphql.FormattedExecutionResult} result */
  const lines = (result) => (result.errors ?? []).flatMap((error) => error.locations ?? []).map((at) => at.line);
  if ('data' in ours !== runs || runs !== (valid ?? runs)) return differ('validity');
  if (valid === false && lines(theirs).length > 0 && !lines(theirs).includes(lines(ours)[0])) return differ('line');
  // Without resolvers, graphql-js can answer only what is about the schema itself.
  const aboutSchema = runs && !theirs.errors && !/session|project|transcript/.test(Object.keys(theirs.data ?? {}).join());
  if (valid && aboutSchema && JSON.stringify(ours.data) !== JSON.stringify(theirs.data)) differ('data');
}

/** Each of the shorter good queries, with one token left out. */
const damaged = good.flatMap((request) => {
  const [source, variables, operation] = partsOf(request);
  if (source.length > 120) return [];
  return [...source.matchAll(/\w+|\.\.\.|\S/gu)].map((token) => {
    const rest = source.slice(0, token.index) + source.slice(token.index + token[0].length);
    return /** @type {Request} */ ([rest, variables, operation]);
  });
});

for (const request of good) compare(request, true);
for (const request of bad) compare(request, false);
for (const request of damaged) compare(request);
console.log(JSON.stringify({ good: good.length, bad: bad.length, damaged: damaged.length, differences }));
