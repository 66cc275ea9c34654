#pragma once

#include "store/store.h"

namespace tacet {

struct ImportReport {
  Count found = 0;
  Count sessions = 0;  ///< That gained records.
  Count records = 0;
  Count calls = 0;
  Count prompts = 0;
  Count responses = 0;
  Count badLines = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> problems;
};

/// Takes in transcripts and Veritio stores, or with no paths every client's own folder, and seals what was
/// added. With `project`, only the sessions that ran in that folder or below it. Every path is checked before
/// `openStore` is called.
ImportReport importHistory(const Settings& settings, const std::vector<std::string>& paths,
                           const std::optional<std::string>& project,
                           const std::function<const Store&()>& openStore);

}  // namespace tacet
