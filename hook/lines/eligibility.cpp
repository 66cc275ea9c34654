#include "hook/lines/eligibility.h"

#include <algorithm>
#include <cstring>

#include "config/settings.h"
#include "config/text.h"
#include "hook/lines/fingerprints.h"
#include "hook/reasons/path_reasons.h"
#include "hook/worktree/git.h"
#include "store/file.h"

namespace tacet {
namespace {

/// Reading a larger one takes longer than starting git.
constexpr std::int64_t kMaxSearchedIndexBytes = 4 << 20;

bool holdsBytes(std::string_view bytes, std::string_view part) {
  return ::memmem(bytes.data(), bytes.size(), part.data(), part.size()) != nullptr;
}

/// A tracked file is never ignored. The index spells its name after two bytes of length and before a zero
/// byte, unless it is compressed or split. False says nothing.
bool isPlainlyTracked(const Repository& repository, const std::string& name) {
  const auto index = File::openToRead(repository.gitFolder() + "/index");
  if (!index || name.size() > 255 || index->size() > kMaxSearchedIndexBytes) return false;
  const std::string entry = std::string{'\0', static_cast<char>(name.size())} + name + '\0';
  return holdsBytes(index->read(0, static_cast<std::size_t>(index->size())), entry);
}

}  // namespace

bool nameAllowsLines(const Location& file) {
  if (!file.repository || file.name.starts_with(".git/")) return false;
  const auto isSecretUnder = [&file](const std::string& home) {
    const CallReview review = reviewClues({.paths = {{PathUse::Read, file.absolute}}}, {.home = home}, {});
    return std::ranges::count(review.reasons, CallReason::SecretRead) > 0;
  };
  // A name such as `.npmrc` is a reason only in a home folder, but a project's can hold a token too.
  const std::size_t hidden = file.absolute.rfind("/.");
  return !isSecretUnder(processVariable("HOME").value_or("")) &&
         (hidden == std::string::npos || hidden < file.repository->root().size() ||
          !isSecretUnder(file.absolute.substr(0, hidden)));
}

bool contentAllowsLines(std::string_view content) {
  if (content.size() > kMaxFingerprintedBytes || isBinary(content) ||
      holdsBytes(content, "PRIVATE KEY-----") || holdsBytes(content, "PRIVATE KEY BLOCK-----"))
    return false;
  std::ptrdiff_t lines = 0;
  for (; !content.empty(); ++lines) takeUntil(content, '\n');
  return lines <= kMaxFingerprintedLines;
}

bool mayBeIgnored(const Location& file, Deadline deadline) {
  if (!file.repository) return true;
  if (isPlainlyTracked(*file.repository, file.name)) return false;
  bool listed = false;
  try {
    Git(file.repository->root(), deadline)
        .run({"--literal-pathspecs", "ls-files", "--cached", "--others", "--exclude-standard", "--",
              file.name},
             "", [&listed](std::string_view output) { listed = listed || !output.empty(); });
  } catch (const GitError&) {
    return true;
  }
  return !listed;
}

}  // namespace tacet
