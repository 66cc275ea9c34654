-- Each question first picks logs or responses from a narrow table, so that the view works out only those.

-- The latest 50 sessions.
SELECT * FROM tacet.sessions
WHERE log GLOBAL IN (SELECT log FROM tacet.session_starts ORDER BY startedAtMs DESC LIMIT 50)
ORDER BY startedAtMs DESC LIMIT 50;

-- Who changed a file. Put what `tacet who PATH --digests` prints in both places.
SELECT * FROM tacet.who
WHERE log GLOBAL IN (SELECT log FROM tacet.paths WHERE (repository, path) IN (DIGESTS))
  AND (repository, path) IN (DIGESTS)
ORDER BY if(callAtMs > 0, callAtMs, atMs), seq;

-- A month's usage by model.
SELECT
  model, count() AS responses, sum(input) AS uncached, sum(cacheWrite) AS written, sum(cacheRead) AS cached,
  sum(output) AS generated, max(contextDepth) AS peakContext
FROM tacet.usage
WHERE response GLOBAL IN (SELECT response FROM tacet.readings WHERE day BETWEEN '2026-12-01' AND '2026-12-31')
  AND day BETWEEN '2026-12-01' AND '2026-12-31'
GROUP BY model ORDER BY model;

-- A month's risky calls by reason.
SELECT reason, count() AS calls, countIf(refused) AS refusals
FROM tacet.risky_calls
WHERE log GLOBAL IN (SELECT log FROM tacet.reasons WHERE day BETWEEN '2026-12-01' AND '2026-12-31')
  AND day BETWEEN '2026-12-01' AND '2026-12-31'
GROUP BY reason ORDER BY calls DESC, reason;
