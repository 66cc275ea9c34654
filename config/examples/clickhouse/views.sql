-- The same fold as tacet's: a call counts once and keeps its first known outcome, and a response counts once
-- with its largest reading. A duration that was not measured is -1.
CREATE VIEW IF NOT EXISTS tacet.calls AS
SELECT
  tenant, log, tool_call_id, started_ms, call_actor,
  if(plain_name != '', plain_name, first_name) AS call_tool,
  if(outcome != '', outcome, 'unknown') AS call_status,
  multiIf(decided_by = 'agent.task.notified', greatest(decided_ms - started_ms, 0),
          outcome != '' AND decided_duration >= 0, decided_duration, earlier_duration - 1) AS call_ms
FROM (
  SELECT
    tenant, log, tool_call_id,
    argMin(at_ms, seq) AS started_ms,
    max(actor) AS call_actor,
    argMinIf(tool, seq, tool != '' AND tool NOT LIKE 'hmac-sha256:%') AS plain_name,
    argMaxIf(tool, seq, tool != '') AS first_name,
    argMinIf(status, seq, status NOT IN ('', 'unknown')) AS outcome,
    argMinIf(action, seq, status NOT IN ('', 'unknown')) AS decided_by,
    argMinIf(at_ms, seq, status NOT IN ('', 'unknown')) AS decided_ms,
    argMinIf(if(task_id = '', ifNull(duration_ms, -1), -1), seq, status NOT IN ('', 'unknown')) AS decided_duration,
    argMaxIf(ifNull(duration_ms, -1) + 1, seq, status = 'unknown' AND task_id = '' AND isNotNull(duration_ms))
      AS earlier_duration
  FROM tacet.records
  WHERE action IN ('agent.tool.requested', 'agent.tool.called', 'agent.task.notified') AND tool_call_id != ''
  GROUP BY tenant, log, tool_call_id
  HAVING first_name != '');

CREATE VIEW IF NOT EXISTS tacet.responses AS
SELECT
  response_id, responded_ms, reading.1 AS input, reading.2 AS cache_write, reading.3 AS cache_read,
  reading.4 AS output, reading.5 AS depth
FROM (
  SELECT
    response_id,
    min(at_ms) AS responded_ms,
    argMax((counts_input, counts_cache_write, counts_cache_read, counts_output, ifNull(context_depth, 0)),
           counts_input + counts_cache_write + counts_cache_read + counts_output) AS reading
  FROM tacet.records
  WHERE action = 'agent.usage.recorded'
  GROUP BY response_id);

-- From a turn's first request for a tool to its final stop.
CREATE VIEW IF NOT EXISTS tacet.turns AS
SELECT
  tenant, log, turn,
  minIf(step.3, step.2 = 'agent.tool.requested') AS began_ms,
  maxIf(step.3, step.2 = 'agent.turn.ended') - began_ms AS latency_ms
FROM (
  SELECT tenant, log, arraySort(groupArray((seq, step_action, step_ms))) AS steps
  FROM (
    SELECT tenant, log, seq, any(action) AS step_action, any(at_ms) AS step_ms
    FROM tacet.records
    WHERE action IN ('agent.prompt.recorded', 'agent.tool.requested', 'agent.turn.ended') AND recovered_by = ''
    GROUP BY tenant, log, seq)
  GROUP BY tenant, log)
ARRAY JOIN steps AS step, arrayCumSum(arrayMap(s -> s.2 = 'agent.prompt.recorded', steps)) AS turn
GROUP BY tenant, log, turn
HAVING began_ms > 0 AND latency_ms >= 0;
