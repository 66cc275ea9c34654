#pragma once

// Gives calls their reasons and labels, with what this machine knows of their folders.

#include <string>
#include <vector>

#include "hook/reasons/path_reasons.h"

namespace tacet {

class Reviewer {
 public:
  Reviewer(const Settings& settings, std::vector<SensitiveLabel> sensitive);
  /// For recording, which goes on without labels if the policy cannot be used. That is added to `warnings`.
  static Reviewer forRecording(const Settings& settings, std::vector<std::string>& warnings);

  /// The session's project is `folders` and `cwd`, each with the repository that it lies in.
  CallReview review(const CallReport& call, const std::string& cwd, std::vector<std::string> folders) const;

 private:
  Workspace machine_;
  std::vector<SensitiveLabel> sensitive_;
};

}  // namespace tacet
