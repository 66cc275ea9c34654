-- `tacet usage` as views, after UsageTally in ops/query/usage.cpp. Each has a row for each response of a model, at its
-- largest reading. A fork repeats its parent's responses, perhaps on another shard, so these views span the cluster.

-- A response is dated by its earliest reading that is not marked as a fork's copy, if it has one.
CREATE VIEW IF NOT EXISTS tacet.usage AS
WITH counts_input + counts_cache_write + counts_cache_read + counts_output AS total
SELECT
  response, any(reading_tenant) AS tenant,
  min(at_ms + inherited * 1000000000000000) % 1000000000000000 AS atMs,
  toDate(toDateTime(intDiv(atMs, 1000), 'UTC')) AS day,
  argMax(read_model, total) AS model,
  argMax(counts_input, total) AS input, argMax(counts_cache_write, total) AS cacheWrite,
  argMax(counts_cache_read, total) AS cacheRead, argMax(counts_output, total) AS output,
  argMax(depth, total) AS contextDepth
FROM (
  SELECT
    response, response_check, tenant AS reading_tenant, at_ms, inherited, read_model, counts_input, counts_cache_write,
    counts_cache_read, counts_output, depth
  FROM tacet.readings)
GROUP BY response, response_check
HAVING max(total) > 0;

-- With the session that made each response. Of sessions that share one with nothing to mark the copy, it is that
-- whose responses began first, and then ended first. This reads every reading, whatever is asked.
CREATE VIEW IF NOT EXISTS tacet.session_usage AS
SELECT
  tenant, owner.1 AS log, owner.2 AS sessionId, owner.3 AS actorId, owner.4 AS atMs,
  toDate(toDateTime(intDiv(atMs, 1000), 'UTC')) AS day, largest.6 AS model, largest.1 AS input, largest.2 AS cacheWrite,
  largest.3 AS cacheRead, largest.4 AS output, largest.5 AS contextDepth
FROM (
  SELECT
    tenant,
    argMin((log, log_session, actorId, first_ms), (reading.7, began_ms, ended_ms, log_session, first_ms)) AS owner,
    argMin(reading, (-reading_total, reading.7, began_ms, ended_ms, log_session, first_ms)) AS largest
  FROM (
    SELECT log, tenant, log_session, actorId, began_ms, ended_ms, key, first_ms, reading, reading_total
    FROM (
      SELECT
        log, tenant, any(response_session) AS log_session, min(response_ms) AS began_ms, max(response_ms) AS ended_ms,
        groupArray((response, response_check)) AS keys, groupArray(response_ms) AS times,
        groupArray(response_reading) AS log_readings, groupArray(response_total) AS totals
      FROM (
        WITH counts_input + counts_cache_write + counts_cache_read + counts_output AS total
        SELECT
          log, tenant, response, response_check, any(session) AS response_session, argMin(at_ms, seq) AS response_ms,
          argMin((counts_input, counts_cache_write, counts_cache_read, counts_output, depth, read_model, inherited),
                 (-total, seq)) AS response_reading,
          max(total) AS response_total
        FROM tacet.readings
        GROUP BY log, tenant, response, response_check)
      GROUP BY log, tenant) AS logs
    ARRAY JOIN keys AS key, times AS first_ms, log_readings AS reading, totals AS reading_total
    ANY LEFT JOIN (SELECT log, tenant, actorId FROM tacet.session_starts) AS starts USING (log, tenant))
  GROUP BY tenant, key
  HAVING max(reading_total) > 0);
