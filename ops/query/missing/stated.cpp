#include "ops/query/missing/stated.h"

#include <algorithm>

namespace tacet {
namespace {

std::vector<Doubt>& statedOnThisThread() {
  thread_local std::vector<Doubt> doubts;
  return doubts;
}

/// The exported records show these again.
bool showsInRecords(MissingCause cause) {
  return cause == MissingCause::Unreadable || cause == MissingCause::Gap ||
         cause == MissingCause::BeforeReasons;
}

}  // namespace

StatedDoubts::StatedDoubts(const Manifest& manifest) {
  constexpr Count kMostOfACause = 100'000;
  for (const ManifestLack& lack : manifest.missing) {
    // What was left out, or is missing for a cause that this version does not know, did not reach the reader.
    const MissingCause cause = enumNamed<MissingCause>(lack.cause.text()).value_or(MissingCause::Undelivered);
    if (showsInRecords(cause)) continue;
    for (Count i = 0; i < std::min(lack.doubts, kMostOfACause); ++i) {
      Doubt doubt{
          cause, {}, "stated " + lack.cause.text() + " " + std::to_string(i), i == 0 ? lack.records : 0};
      doubt.held = lack.cause.text() == "unsealed";
      if (lack.closed) doubt.closed = Closure{.at = manifest.at};
      statedOnThisThread().push_back(std::move(doubt));
    }
  }
}

StatedDoubts::~StatedDoubts() {
  statedOnThisThread().clear();
}

const std::vector<Doubt>& StatedDoubts::current() {
  return statedOnThisThread();
}

}  // namespace tacet
