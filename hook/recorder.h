#pragma once

#include <string>
#include <vector>

#include "config/settings.h"
#include "hook/input.h"
#include "hook/payload.h"

namespace tacet {

struct RecordingReport {
  /// Why the input, or part of it, could not be used. A gap says so in the store. It never quotes the input.
  std::string inputProblem;
  /// What went wrong beside the evidence, which is on disk all the same.
  std::vector<std::string> warnings;
  /// Something the user must act on, which this session has not been told yet.
  std::string notice;
};
using Recording = RecordingReport;  ///< Its name in 0.1.0.

/// Records one hook invocation. Throws if the evidence could not be written.
/// `projectFolder` is where a relative trace folder lies. If it is empty, the payload's `cwd` is used.
RecordingReport recordInput(Input input, const Settings& settings, const std::string& projectFolder);

/// The same, for input that has been read already.
RecordingReport recordPayload(const Payload& given, const Settings& settings,
                              const std::string& projectFolder);

}  // namespace tacet
