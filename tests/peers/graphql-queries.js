// Requests for graphql-agreement.js. A request is a query, or a query with its variables and operation's name.

/** @typedef {string | [string, Record<string, unknown>, string?]} Request */

/** @param {string} selections */
const onInput = (selections) => `{ hooks { parsedInput { ${selections} } } }`;

/** @type {Request[]} */
const good = [
  '{ __typename }',
  'query { sessions { id } }',
  'query Named { a: sessions(limit: 1, offset: 0) { id id } b: sessions { model } }',
  '\ufeff# a comment\r\n{,,, stats { totalHooks },\r}',
  '{ session(id: 12) { id } }',
  '{ session(id: "\\u00e9\\u{1F600}\\uD83D\\uDE00\\n\\"\\\\\\/") { id } }',
  '{ search(query: """\n  two\n  lines \\""" """) { snippet } }',
  '{ hooks(filter: {eventType: Stop, recordedAt: {from: "2026-01-01", to: null}}) { id } }',
  '{ hooks(sort: {field: recordedAt, direction: ASC}, limit: null) { id } }',
  '{ hooks(limit: -0, offset: 2147483647) { id } }',
  '{ ...A } fragment A on Query { stats { ...B ...B } } fragment B on Stats { totalHooks }',
  '{ ... { __typename } ... on Query { stats { totalHooks } } ... @skip(if: true) { projects { path } } }',
  '{ stats @include(if: true) @skip(if: false) { totalHooks } stats { totalErrors } }',
  '{ on: __typename query: __typename fragment: __typename true: __typename null: __typename }',
  '{ hooks(limit: 1, offset: 2) { id } hooks(offset: 2, limit: 1) { prompt } }',
  onInput('__typename ... on BashInput { command } ... on UnknownInput { raw }'),
  onInput('... on BashInput { x: command } ... on ReadInput { x: filePath }'),
  onInput('... on ToolInputPayload { ... on GlobInput { path } }'),
  '{ __schema { queryType { name } mutationType { name } } __type(name: "Nothing") { name } }',
  '{ __type(name: "ToolInputPayload") { kind fields { name } possibleTypes { name } } }',
  '{ __type(name: "HooksSorting") { inputFields { name type { kind ofType { name enumValues { name } } } } } }',
  '{ __type(name: "Query") { fields { name description args { name defaultValue } } } }',
  'query($n: Int = 3) { sessions(limit: $n) { id } }',
  'query($b: Boolean = true) { __typename @include(if: $b) }',
  ['query($id: ID!) { session(id: $id) { id } }', { id: 7 }],
  ['query($n: Int!) { ...F } fragment F on Query { hooks(limit: $n) { id } }', { n: 1, unused: [] }],
  ['query($f: HooksFilter) { hooks(filter: $f) { id } }', { f: { eventType: 'Stop', toolName: null } }],
  ['query($t: Time) { hooks(filter: {recordedAt: {from: $t}}) { id } }', { t: '30d' }],
  ['query A { __typename } query B { b: __typename }', {}, 'B'],
  // As one would write for claudegql.
  `{ sessions(limit: 5) { id cwd firstSeenAt lastSeenAt status hookCount summary errorCount durationSeconds
       gitBranch model prompts editedFiles toolUsage { name count } skillsUsed { name count }
       errors { id sessionId toolName errorMessage input recordedAt }
       tokenUsage { inputTokens outputTokens cacheReadTokens cacheCreationTokens }
       subagents { id agentType description transcript(limit: 1) { type } }
       project { encodedName path transcriptCount sessionCount sessions(limit: 1) { id } } } }`,
  `{ hooksPaged(sessionId: "s", eventType: "Stop", toolName: "Bash", first: 2, after: "1.1.1") { totalCount
       pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
       edges { cursor node { id sessionId eventType toolName toolInput toolResponse toolResponseFull toolUseId
         prompt cwd transcriptPath recordedAt permissionMode agentType error reason source lastAssistantMessage
         stopHookActive session { id } } } } }`,
  `{ stats { totalSessions totalHooks avgHooksPerSession totalErrors topTools(limit: 3) { name count }
       hooksByEventType { eventType count } hooksByDay(days: 7) { date count }
       hooksByCwd(limit: 3) { cwd hookCount sessionCount } totalTokenUsage { inputTokens }
       toolErrorRates { toolName totalCalls errorCount errorRate } } userSkills { name description dirName } }`,
  `{ transcript(sessionId: "s", limit: 1, offset: 1) { type uuid timestamp role content parentUuid isSidechain raw
       contentBlocks { ... on TextBlock { text } ... on ToolUseBlock { id name inputJson }
         ... on ToolResultBlock { toolUseId content isError } ... on ThinkingBlock { thinking } } } }`,
];

/** @type {Request[]} */
const bad = [
  // Syntax.
  ' ',
  '{}',
  '{ sessions { id }',
  '{ sessions { id } } }',
  '{\r\n  sessions() { id } }',
  '{ sessions(limit 1) { id } }',
  '{ sessions(limit: 01) { id } }',
  '{ sessions(limit: 1x) { id } }',
  '{ session(id: "open) { id } }',
  '{ session(id: "\\q") { id } }',
  '{ session(id: "\\uD83D") { id } }',
  '{ session(id: "\\u{110000}") { id } }',
  '{ session(id: "😀é") { id ? } }',
  '{ a: b: __typename }',
  'query($n) { __typename }',
  '{ ...on } fragment on on Query { __typename }',
  // Fields and arguments.
  '{ nothing }',
  '{\n  sessions {\n    nothing\n  }\n}',
  '{ sessions }',
  '{ sessions { id { id } } }',
  '{ sessions { __schema { description } } }',
  '{ session { id } }',
  '{ session(id: null) { id } }',
  '{ sessions(size: 1) { id } }',
  '{ sessions(limit: 1, limit: 1) { id } }',
  '{ sessions(limit: "1") { id } }',
  '{ sessions(limit: 1.0) { id } }',
  '{ sessions(limit: [1]) { id } }',
  '{ sessions(limit: 2147483648) { id } }',
  '{ hooks(filter: {eventType: "Stop"}) { id } }',
  '{ hooks(filter: {eventType: stop}) { id } }',
  '{ hooks(filter: {tool: "Bash"}) { id } }',
  '{ hooks(filter: {cwd: "a", cwd: "a"}) { id } }',
  '{ hooks(sort: {direction: ASC}) { id } }',
  onInput('command'),
  // Merging.
  '{ sessions { a: id a: actorId } }',
  '{ sessions(limit: 1) { id } sessions(limit: 2) { id } }',
  '{ stats { a: totalHooks } ...F } fragment F on Query { stats { a: totalErrors } }',
  onInput('... on BashInput { x: command } ... on ReadInput { x: limit }'),
  onInput('... on BashInput { x: command } ... on GrepInput { x: path }'),
  onInput('x: __typename ... on BashInput { x: command }'),
  // Fragments, directives and operations.
  '{ ...F }',
  '{ __typename } fragment F on Query { __typename }',
  '{ ...F } fragment F on Query { ...G } fragment G on Query { ...F }',
  '{ ...F } fragment F on Query { __typename } fragment F on Query { __typename }',
  '{ ... on Session { id } }',
  '{ ... on Nothing { id } }',
  '{ ... on Time { id } }',
  onInput('... on ContentBlock { __typename }'),
  '{ __typename @nothing }',
  '{ __typename @skip }',
  '{ __typename @skip(if: true) @skip(if: true) }',
  'query @skip(if: true) { __typename }',
  '{ __typename } query B { __typename }',
  'query A { __typename } query A { __typename }',
  'query A { __typename } query B { __typename }',
  ['query A { __typename }', {}, 'B'],
  'type Extra { id: ID }',
  // Variables.
  '{ sessions(limit: $n) { id } }',
  'query($n: Int) { __typename }',
  'query($n: Int, $n: Int) { sessions(limit: $n) { id } }',
  'query($n: String) { sessions(limit: $n) { id } }',
  'query($n: [Int]) { sessions(limit: $n) { id } }',
  'query($n: Session) { sessions(limit: $n) { id } }',
  'query($n: Int = "1") { sessions(limit: $n) { id } }',
  'query($m: Int, $n: Int = $m) { sessions(limit: $n, offset: $m) { id } }',
  'query($id: ID) { session(id: $id) { id } }',
  'query($id: ID!) { session(id: $id) { id } }',
  ['query($id: ID!) { session(id: $id) { id } }', { id: null }],
  ['query($n: Int) { sessions(limit: $n) { id } }', { n: 1.5 }],
  ['query($n: Int) { sessions(limit: $n) { id } }', { n: '1' }],
  ['query($n: Int) { sessions(limit: $n) { id } }', { n: 2 ** 31 }],
  ['query($f: HooksFilter) { hooks(filter: $f) { id } }', { f: { eventType: 'Never' } }],
  ['query($f: HooksFilter) { hooks(filter: $f) { id } }', { f: { extra: 1 } }],
];

module.exports = { good, bad };
