-- Fills the tables of answers.sql from the records that arrived before it was run. The records are inserted again,
-- and the engine folds the repeats. On a cluster, run it once, on any shard.
INSERT INTO tacet.records SELECT * FROM tacet.records;
