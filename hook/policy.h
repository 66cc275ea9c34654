#pragma once

// A team's policy file. The hook takes only its labels from it. The rest is applied when a question is asked.

#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "store/risk.h"
#include "store/values.h"
#include "store/vocabulary.h"

namespace tacet {

/// What a team holds sensitive, as patterns in which `*` stands for any text.
struct SensitiveLabel {
  Identifier label;
  std::vector<std::string> paths;
  std::vector<std::string> programs;
};

/// A list that is not given restricts nothing, and an empty `allowed` list allows nothing.
struct Policy {
  std::optional<std::vector<std::string>> allowedMcpServers;  ///< Patterns.
  std::optional<std::vector<std::string>> allowedModels;      ///< Patterns.
  std::optional<std::vector<Runtime>> allowedClients;
  std::vector<PermissionMode> forbiddenModes;
  std::vector<CallReason> reviewReasons;
  std::vector<Identifier> reviewLabels;
  std::vector<SensitiveLabel> sensitive;
  std::optional<Hash> digest;  ///< Of the file's bytes. Nothing for the default.
};

/// The file that `policy_file` names, or else the default. Throws a usage error, which names the line, if the
/// file cannot be read or has a key or a word that is not known.
Policy loadPolicy(const Settings& settings);

}  // namespace tacet
