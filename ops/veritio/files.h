#pragma once

// A Veritio store on disk: `events.jsonl` and `edges.jsonl`, each a hash chain of envelopes.

#include <string>
#include <vector>

#include "ops/veritio/intake.h"

namespace tacet {

/// Whether the path is such a store's folder, or one of its two files.
bool isVeritioStore(const std::string& path);

/// Throws, naming the line, if either chain is broken. A last line that was cut short is only a warning.
VeritioBatch readVeritioStore(const std::string& path, std::vector<std::string>& warnings);

}  // namespace tacet
