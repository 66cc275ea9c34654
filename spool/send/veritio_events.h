#pragma once

#include "spool/batch.h"
#include "store/json_writer.h"

namespace tacet {

/// Adds the record's Veritio event to `events`, and its edges to `edges`.
void projectRecord(const BatchedRecord& batched, JsonWriter& events, JsonWriter& edges);

}  // namespace tacet
