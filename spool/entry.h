#pragma once

// A queued batch is one file named `<made>.<id>.<records>.<bytes>.<mark>`. So listing a folder gives the
// counts, every change of state is one rename, and no second account has to agree with the files.

#include <optional>
#include <string>
#include <string_view>

#include "spool/batch.h"
#include "store/enum_names.h"

namespace tacet {

enum class QueueState : std::uint8_t { Pending, Held, Quarantine };
constexpr auto namesOf(QueueState /*tag*/) {
  return nameList("pending", "held", "quarantine");
}

// Outside quarantine the mark is one of the first two. In quarantine it is the cause.
inline constexpr std::string_view kLiveMark = "live";
inline constexpr std::string_view kBacklogMark = "backlog";
inline constexpr std::string_view kCorruptMark = "corrupt";

struct Entry {
  QueueState state{};
  std::string name;
  Timestamp made;
  std::string id;  ///< The start of the content's hash.
  Count records = 0;
  std::int64_t bytes = 0;
  std::string mark;

  static Entry describing(const Batch& batch, Timestamp made, QueueState state, std::string_view mark);
  /// Nothing for a name that tacet did not make.
  static std::optional<Entry> named(QueueState state, const std::string& name);
  /// Stands for a file with such a name, and is corrupt whatever the file holds.
  static Entry stray(QueueState state, const std::string& name, Timestamp modified, std::int64_t bytes);

  Entry moved(QueueState to, std::string_view newMark) const;
  bool matches(std::string_view text) const;
  /// Never attempted, made outside a backoff, and under a minute old.
  bool live(Timestamp now) const;
};

}  // namespace tacet
