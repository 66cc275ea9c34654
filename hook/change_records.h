#pragma once

#include <vector>

#include "store/record.h"

namespace tacet {

/// Veritio's risk for a list of changes.
Risk riskOf(const std::vector<FileChange>& files);

/// Adds the changes as records like `model`, a bounded list in each, with Veritio's risk for that list. Those
/// whose new content could not be read are also counted in a gap.
void addChangeRecords(const std::vector<FileChange>& changes, const FilesChanged& model,
                      std::vector<Body>& records);

}  // namespace tacet
