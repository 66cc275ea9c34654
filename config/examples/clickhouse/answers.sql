-- `tacet sessions`, `tacet who` and risky calls as views, and the narrow tables that they and usage.sql read.
-- ClickHouse fills those tables from each insert into tacet.records. Nothing here counts a row that arrives twice.
-- The views follow SessionFold, in store/session.cpp. Times are milliseconds since 1970. An empty string or a 0
-- stands for a null of the command's, and NULL for what SQL cannot tell.

-- A row for each record of a session, and for each file of a record that lists changes.
CREATE TABLE IF NOT EXISTS tacet.steps (
  log String, tenant String, seq UInt64, item UInt32, at_ms Int64, action String, session String, machine String,
  person String, runtime String, recovered UInt8, inherited UInt8, api_error UInt8, session_model String,
  call String, call_input UInt64, call_status String,
  source String, file_repository String, file_path String, file_action String, file_contents UInt64
) ENGINE = ReplacingMergeTree ORDER BY (log, tenant, seq, item) SETTINGS index_granularity = 256;

CREATE MATERIALIZED VIEW IF NOT EXISTS tacet.fill_steps TO tacet.steps AS
SELECT
  log, tenant, seq, toUInt32(arrayJoin(arrayEnumerate(emptyArrayToSingle(
    extractAll(if(action = 'change.files.changed', record, '') AS change, '[{]"action":"[a-z]+",[^}]*[}]') AS files)))) AS item,
  at_ms, action, session, machine, runtime, inherited, source,
  if(machine = '' AND action = 'agent.session.started', visitParamExtractString(record, 'actorId'), actor) AS person,
  visitParamHas(record, 'recovered') AS recovered,
  action = 'agent.turn.ended' AND visitParamHas(record, 'error') AS api_error,
  if(agent_id = '', model, '') AS session_model,
  visitParamExtractString(record, 'toolCallId') AS call,
  if((visitParamExtractString(record, 'input') AS input) = '', 0, cityHash64(input)) AS call_input,
  visitParamExtractString(record, 'status') AS call_status,
  visitParamExtractString(change, 'repository') AS file_repository,
  visitParamExtractString(files[item] AS file, 'path') AS file_path,
  visitParamExtractString(file, 'action') AS file_action,
  if(visitParamHas(file, 'after'),
     cityHash64(file_repository, visitParamExtractString(file, 'before'), visitParamExtractString(file, 'after')), 0)
    AS file_contents
FROM tacet.records
WHERE session != '';

-- A row for each session, once its parts have merged. `first_step` is twice the time of the first record after the
-- opening one, plus 1 if it was recovered.
CREATE TABLE IF NOT EXISTS tacet.beginnings (
  log String, tenant String,
  opened AggregateFunction(max, Int64), first_step AggregateFunction(argMin, Int64, UInt64),
  earliest AggregateFunction(min, Int64), last_actor AggregateFunction(argMax, String, UInt64)
) ENGINE = AggregatingMergeTree ORDER BY (log, tenant);

CREATE MATERIALIZED VIEW IF NOT EXISTS tacet.fill_beginnings TO tacet.beginnings AS
SELECT
  log, tenant,
  maxState(toInt64(if(action = 'evidence.log.opened', at_ms, 0))) AS opened,
  argMinState(toInt64(at_ms * 2 + visitParamHas(record, 'recovered')),
              toUInt64(if(action = 'evidence.log.opened', 9000000000000000, seq))) AS first_step,
  minState(toInt64(if(action = 'evidence.log.opened' OR inherited, toInt64(9000000000000000), at_ms))) AS earliest,
  argMaxState(if(machine = '' AND action = 'agent.session.started', visitParamExtractString(record, 'actorId'), actor),
              toUInt64(if(action = 'agent.session.started', seq, 0))) AS last_actor
FROM tacet.records
WHERE session != ''
GROUP BY log, tenant;

-- Which logs name a file.
CREATE TABLE IF NOT EXISTS tacet.paths (path String, repository String, log String, tenant String)
ENGINE = ReplacingMergeTree ORDER BY (path, repository, log, tenant) SETTINGS index_granularity = 1024;

CREATE MATERIALIZED VIEW IF NOT EXISTS tacet.fill_paths TO tacet.paths AS
SELECT
  arrayJoin(extractAll(record, '"path":"([^"]*)"')) AS path, visitParamExtractString(record, 'repository') AS repository,
  log, tenant
FROM tacet.records
WHERE action = 'change.files.changed';

-- Each reading of a model's response. `response` and `response_check` are 128 bits of its tenant and its id.
CREATE TABLE IF NOT EXISTS tacet.readings (
  day Date, log String, tenant String, seq UInt64, at_ms Int64, session String, response UInt64, response_check UInt64,
  inherited UInt8, read_model String, counts_input Int64, counts_cache_write Int64, counts_cache_read Int64,
  counts_output Int64, depth Int64
) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, log, tenant, seq);

CREATE MATERIALIZED VIEW IF NOT EXISTS tacet.fill_readings TO tacet.readings AS
SELECT
  toDate(at) AS day, log, tenant, seq, at_ms, session,
  sipHash64(concat(tenant, ' ', response_id)) AS response, cityHash64(concat(tenant, ' ', response_id)) AS response_check,
  inherited, model AS read_model, counts_input, counts_cache_write, counts_cache_read, counts_output,
  ifNull(context_depth, 0) AS depth
FROM tacet.records
WHERE action = 'agent.usage.recorded' AND response_id != '';

-- Each record that gives a call a reason or a label, or says that one was refused.
CREATE TABLE IF NOT EXISTS tacet.reasons (
  day Date, log String, tenant String, seq UInt64, at_ms Int64, session String, call String, call_tool String,
  words Array(String), call_status String
) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, log, tenant, seq);

CREATE MATERIALIZED VIEW IF NOT EXISTS tacet.fill_reasons TO tacet.reasons AS
SELECT
  toDate(at) AS day, log, tenant, seq, at_ms, session,
  visitParamExtractString(record, 'toolCallId') AS call, visitParamExtractString(record, 'tool') AS call_tool,
  extractAll(concat(extract(record, '"reasons":[[]((?:"[^"]*",?)*)'), extract(record, '"labels":[[]((?:"[^"]*",?)*)')),
             '"([^"]*)"') AS words,
  visitParamExtractString(record, 'status') AS call_status
FROM tacet.records
WHERE action IN ('agent.tool.requested', 'agent.tool.called')
  AND (visitParamHas(record, 'reasons') OR visitParamHas(record, 'labels') OR position(record, '"status":"refused"') > 0);

-- An imported session's log is opened long after the session ran.
CREATE VIEW IF NOT EXISTS tacet.session_starts AS
SELECT
  log, tenant,
  least(minMerge(earliest),
        if(argMinMerge(first_step) % 2 = 1 OR maxMerge(opened) = 0, intDiv(argMinMerge(first_step), 2), maxMerge(opened)))
    AS startedAtMs,
  argMaxMerge(last_actor) AS actorId
FROM tacet.beginnings
GROUP BY log, tenant;

-- A log's steps, summed up for each call id. Those without one are under ''. The hook gives each call an id of its
-- own, but release 0.1.0 did not. `reused` marks an id that may stand for several calls.
CREATE VIEW IF NOT EXISTS tacet.step_groups AS
WITH
  action = 'agent.tool.requested' AS asks,
  action = 'agent.tool.called' AS answers,
  action = 'evidence.log.opened' AS opens,
  action = 'agent.session.started' AS starts,
  action = 'agent.prompt.recorded' AS prompt,
  action IN ('agent.session.started', 'agent.client.identified', 'agent.turn.ended') AND session_model != '' AS names_model,
  action = 'agent.usage.recorded' AND session_model != '' AS hints_model
SELECT
  log, tenant, call,
  any(session) AS g_session, max(machine) AS g_machine, max(runtime) AS g_runtime,
  max((toUInt64(if(starts, seq, 0)), person)) AS g_actor,
  maxIf((seq, session_model), names_model) AS g_named_model,
  maxIf((-toInt64(seq), session_model), hints_model) AS g_hinted_model,
  countIf(hints_model) > 0 AS g_hinted,
  maxIf(at_ms, opens) AS g_opened_ms,
  min((toUInt64(if(opens, 9000000000000000, seq)), at_ms, recovered)) AS g_first,
  min(if(opens OR inherited, toInt64(9000000000000000), at_ms)) AS g_earliest_ms,
  maxIf(at_ms, NOT opens AND NOT inherited) AS g_latest_ms,
  maxIf(seq, action = 'agent.session.ended') AS g_end_seq,
  maxIf(seq, starts OR (prompt AND NOT recovered)) AS g_going_seq,
  uniqExactIf(seq, prompt) AS g_prompts,
  uniqExactIf(seq, action = 'evidence.gap.recorded') AS g_gaps,
  uniqExactIf(seq, api_error) AS g_api_errors,
  uniqExact(seq) AS g_records,
  max(seq) AS g_last_seq,
  max(recovered) AS g_recovered,
  max(NOT recovered AND NOT opens) AS g_hooked,
  groupUniqArrayIf(concat(file_repository, file_path), file_path != '' AND source IN ('edit', 'scan')) AS g_files,
  groupUniqArrayIf((seq, person), starts) AS g_starts,
  groupUniqArrayIf(seq, prompt AND NOT recovered) AS g_turns,
  groupUniqArrayIf((seq, item, at_ms, source, file_repository, file_path, file_action, file_contents, person), file_path != '')
    AS g_changes,
  minIf(seq, asks OR answers) AS call_seq,
  argMinIf(at_ms, seq, asks OR answers) AS call_ms,
  groupUniqArrayIf((seq, call_status), call_status NOT IN ('', 'unknown')) AS outcomes,
  -- A request that follows an outcome under an id such as call_1, a request with another input, or outcomes with
  -- different inputs and no request before them.
  (match(call, '^hmac-sha256:|(^|:|call_|tool_)[0-9]{1,4}$') AND minIf(seq, answers) > 0
     AND maxIf(seq, asks) > greatest(minIf(seq, asks), minIf(seq, answers)))
    OR (NOT argMinIf(recovered, seq, asks OR answers)
        AND (uniqExactIf(call_input, call_input != 0 AND asks) > 1
             OR (countIf(call_input != 0 AND asks) > 0
                 AND anyIf(call_input, call_input != 0 AND asks) != argMinIf(call_input, seq, call_input != 0))
             OR (argMinIf(answers, seq, asks OR answers)
                 AND uniqExactIf(call_input, call_input != 0 AND answers AND NOT recovered) > 1))) AS reused,
  arrayResize([(any(call), call_seq, call_ms, reused)], length(g_changes), (any(call), call_seq, call_ms, reused)) AS g_causes
FROM tacet.steps
GROUP BY log, tenant, call;

CREATE VIEW IF NOT EXISTS tacet.sessions AS
WITH
  min(g_first) AS first,
  if(first.3 OR max(g_opened_ms) = 0, first.2, max(g_opened_ms)) AS first_ms,
  max(g_named_model) AS named_model
SELECT
  log, tenant, any(g_session) AS sessionId, max(g_machine) AS machineId, max(g_runtime) AS runtime,
  tupleElement(max(g_actor), 2) AS actorId,
  if(named_model.2 != '', named_model.2, tupleElement(maxIf(g_hinted_model, g_hinted), 2)) AS model,
  least(first_ms, min(g_earliest_ms)) AS startedAtMs,
  greatest(first_ms, max(g_latest_ms)) AS lastSeenAtMs,
  max(g_end_seq) > max(g_going_seq) AS ended,
  max(g_recovered) AND NOT max(g_hooked) AS imported,
  sum(g_prompts) AS prompts,
  if(max(reused), NULL, countIf(call_seq > 0)) AS toolCalls,
  if(max(reused), NULL,
     countIf(call_seq > 0
             AND tupleElement(arraySort(arrayFilter(o -> o.1 >= call_seq, outcomes))[1], 2) IN ('failed', 'refused'))) AS errors,
  uniqExactArray(g_files) AS filesChanged,
  sum(g_gaps) AS gaps,
  sum(g_api_errors) AS apiErrors,
  max(g_last_seq) - sum(g_records) AS missingRecords
FROM tacet.step_groups
GROUP BY log, tenant;

-- A scan that runs while an edit is landing sees that edit too. So in a turn's run of equal changes to one file, the
-- first edit takes the place of the scan before it, and of those after it.
CREATE VIEW IF NOT EXISTS tacet.who AS
SELECT
  log, tenant, change.4 AS repository, path, sessionId, machineId, change.7 AS actorId, change.2 AS atMs,
  change.5 AS action, change.3 AS source, change.8 AS toolCallId, change.1 AS seq,
  if(change.11, NULL, change.9) AS callSeq,
  if(source = 'edit', toInt64(0), if(change.11, NULL, change.10)) AS callAtMs,
  source NOT IN ('edit', 'scan') AS inDoubt
FROM (
  SELECT
    log, tenant, path, sessionId, machineId,
    arrayCumSum(arrayMap((a, before) -> a.6 = 0 OR a.6 != before,
                         changes, arrayPushFront(arrayPopBack(arrayMap(b -> b.6, changes)), 0))) AS runs,
    arrayMap((c, its_run) -> its_run * (c.3 = 'edit'), changes, runs) AS edits,
    arrayMap(run -> indexOf(edits, run), runs) AS first_edits,
    arrayFilter((d, edit, place) -> d.3 = 'edit' OR edit = 0 OR place + 1 < edit,
                changes, first_edits, arrayEnumerate(changes)) AS kept
  FROM (
    SELECT
      log, tenant, seen.6 AS path, arrayCount(turn -> turn < seen.1, turns) AS turn_number,
      any(l_session) AS sessionId, any(l_machine) AS machineId,
      arraySort(groupArray((
        seen.1, seen.3, seen.4, seen.5, seen.7, seen.8,
        if(arrayExists(s -> s.1 < seen.1, actors), tupleElement(arrayFilter(s -> s.1 < seen.1, actors)[-1], 2), seen.9),
        cause.1, cause.2 * (cause.2 < seen.1), cause.3 * (cause.2 < seen.1), cause.4))) AS changes
    FROM (
      SELECT
        log, tenant, any(g_session) AS l_session, max(g_machine) AS l_machine,
        arraySort(groupArrayArray(g_starts)) AS actors, groupArrayArray(g_turns) AS turns,
        groupArrayArray(g_changes) AS all_changes,
        groupArrayArray(g_causes) AS causes
      FROM tacet.step_groups
      GROUP BY log, tenant)
    ARRAY JOIN all_changes AS seen, causes AS cause
    GROUP BY log, tenant, path, turn_number))
ARRAY JOIN kept AS change;

-- A row for each reason and each label of a call.
CREATE VIEW IF NOT EXISTS tacet.risky_calls AS
SELECT
  log, tenant, sessionId, toolCallId, if(plain_tool != '', plain_tool, last_tool) AS tool, reason, atMs,
  toDate(toDateTime(intDiv(atMs, 1000), 'UTC')) AS day, refused
FROM (
  SELECT
    log, tenant, call AS toolCallId, any(session) AS sessionId,
    argMinIf(call_tool, seq, call_tool NOT LIKE 'hmac-sha256:%') AS plain_tool, argMax(call_tool, seq) AS last_tool,
    argMinIf(call_status, seq, call_status NOT IN ('', 'unknown')) = 'refused' AS refused,
    argMin(at_ms, seq) AS atMs, groupUniqArrayArray(words) AS all_words
  FROM tacet.reasons
  GROUP BY log, tenant, toolCallId)
ARRAY JOIN all_words AS reason;
