-- The figures of `tacet stats --json`, under its names.
SELECT
  uniqExactIf((tenant, log), session != '') AS sessions,
  uniqExactIf((tenant, log, seq), action = 'agent.prompt.recorded') AS turns,
  uniqExactIf((tenant, log, seq), action = 'agent.context.compacted') AS compactions
FROM tacet.records;

SELECT
  count() AS toolCalls,
  countIf(call_status IN ('failed', 'refused')) AS errors,
  countIf(call_status = 'unknown') AS unknown,
  quantileExactIf(0.5)(call_ms, call_ms >= 0) AS p50Ms,
  quantileExactIf(0.95)(call_ms, call_ms >= 0) AS p95Ms
FROM tacet.calls;

SELECT quantileExact(0.5)(latency_ms) AS turnP50Ms, quantileExact(0.95)(latency_ms) AS turnP95Ms FROM tacet.turns;

SELECT max(depth) AS peakContext FROM tacet.responses;

-- `tokens`
SELECT sum(i) AS input, sum(w) AS cacheWrite, sum(r) AS cacheRead, sum(o) AS output
FROM (SELECT input AS i, cache_write AS w, cache_read AS r, output AS o FROM tacet.responses);

-- `capabilities`
SELECT
  uniqExactArray(if(action = 'agent.capabilities.listed', extractAll(record, '[{]"kind":[^}]*[}]'), emptyArrayString()))
    AS available,
  uniqExactIf(if(action = 'agent.skill.typed', concat('skill//', name),
                 concat(capability_kind, '/', capability_server, '/', capability_name)),
              action = 'agent.skill.typed' OR (capability_kind != '' AND lost = '' AND status != 'refused')) AS used,
  uniqExactIf((capability_kind, capability_server, capability_name), capability_kind != '' AND lost != '') AS gone
FROM tacet.records;

-- `tools`
SELECT
  call_tool AS tool,
  count() AS toolCalls,
  countIf(call_status IN ('failed', 'refused')) AS errors,
  countIf(call_status = 'unknown') AS unknown,
  quantileExactIf(0.5)(call_ms, call_ms >= 0) AS p50Ms,
  quantileExactIf(0.95)(call_ms, call_ms >= 0) AS p95Ms
FROM tacet.calls
GROUP BY tool
ORDER BY toolCalls DESC, tool;
