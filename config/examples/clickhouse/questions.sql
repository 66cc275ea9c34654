-- Each question first picks logs or responses from a narrow table, so that the view works out only those.
-- A cluster needs the setting. GLOBAL IN would do as well there, but makes one node read more.

-- The latest 50 sessions.
SELECT * FROM tacet.sessions
WHERE log IN (SELECT log FROM tacet.session_starts ORDER BY startedAtMs DESC LIMIT 50)
ORDER BY startedAtMs DESC LIMIT 50
SETTINGS distributed_product_mode = 'global';

-- Who changed a file. Put what `tacet who PATH --digests` prints in both places.
SELECT * FROM tacet.who
WHERE log IN (SELECT log FROM tacet.paths WHERE (repository, path) IN (DIGESTS))
  AND (repository, path) IN (DIGESTS)
ORDER BY if(callAtMs > 0, callAtMs, atMs), seq
SETTINGS distributed_product_mode = 'global';

-- A month's usage by model.
SELECT
  model, count() AS responses, sum(input) AS uncached, sum(cacheWrite) AS written, sum(cacheRead) AS cached,
  sum(output) AS generated, max(contextDepth) AS peakContext
FROM tacet.usage
WHERE response IN (SELECT response FROM tacet.readings WHERE day BETWEEN '2026-12-01' AND '2026-12-31')
  AND day BETWEEN '2026-12-01' AND '2026-12-31'
GROUP BY model ORDER BY model;

-- A month's risky calls by reason.
SELECT reason, count() AS calls, countIf(refused) AS refusals
FROM tacet.risky_calls
WHERE log IN (SELECT log FROM tacet.reasons WHERE day BETWEEN '2026-12-01' AND '2026-12-31')
  AND day BETWEEN '2026-12-01' AND '2026-12-31'
GROUP BY reason ORDER BY calls DESC, reason
SETTINGS distributed_product_mode = 'global';
