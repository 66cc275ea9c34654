-- For a cluster named `tacet`: run schema.sql, this and then views.sql on every shard, and use any of them.
-- A log stays on one shard, so a repeat meets its twin.
RENAME TABLE tacet.records TO tacet.records_shard;

CREATE TABLE tacet.records AS tacet.records_shard
ENGINE = Distributed(tacet, tacet, records_shard, cityHash64(tenant, log));
