#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "store/session_records.h"

namespace tacet {

using FileStamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
/// Of the arrivals, the ledger and the policy file.
using ChangeStamp = std::tuple<Count, FileStamp, FileStamp>;

FileStamp stampOfFile(const std::string& path);

/// One kind of look: when it is due, and whether it last failed.
class PacedLook {
 public:
  /// Returns whether it was due.
  bool runIfDue(const ChangeStamp& stamp, const std::function<void()>& look);
  bool failed() const { return !failure_.empty(); }

 private:
  std::optional<ChangeStamp> seen_;
  std::chrono::steady_clock::duration took_{};
  std::chrono::steady_clock::time_point restUntil_;
  std::chrono::steady_clock::time_point dueAt_;
  std::string failure_;
};

}  // namespace tacet
