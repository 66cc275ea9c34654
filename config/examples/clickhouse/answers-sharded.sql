-- For a cluster, after answers.sql with `_shard` added to each of its names. A log stays on one shard, so each shard
-- works out its own sessions.
CREATE TABLE IF NOT EXISTS tacet.sessions AS tacet.sessions_shard ENGINE = Distributed(tacet, tacet, sessions_shard);
CREATE TABLE IF NOT EXISTS tacet.who AS tacet.who_shard ENGINE = Distributed(tacet, tacet, who_shard);
CREATE TABLE IF NOT EXISTS tacet.risky_calls AS tacet.risky_calls_shard ENGINE = Distributed(tacet, tacet, risky_calls_shard);
CREATE TABLE IF NOT EXISTS tacet.session_starts AS tacet.session_starts_shard
ENGINE = Distributed(tacet, tacet, session_starts_shard);
CREATE TABLE IF NOT EXISTS tacet.paths AS tacet.paths_shard ENGINE = Distributed(tacet, tacet, paths_shard);
CREATE TABLE IF NOT EXISTS tacet.readings AS tacet.readings_shard ENGINE = Distributed(tacet, tacet, readings_shard);
CREATE TABLE IF NOT EXISTS tacet.reasons AS tacet.reasons_shard ENGINE = Distributed(tacet, tacet, reasons_shard);
