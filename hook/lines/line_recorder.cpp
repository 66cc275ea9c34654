#include "hook/lines/line_recorder.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "config/text.h"
#include "hook/lines/eligibility.h"
#include "hook/worktree/call_notes.h"
#include "store/file.h"
#include "store/hex.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kTimeForLines{2};

/// Follows no link, and waits for no pipe. Nothing for a file that is too long.
std::optional<std::string> readForLines(const std::string& path) {
  const File file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), path);
  if (file.fd() < 0 || std::cmp_greater(file.size(), kMaxFingerprintedBytes)) return std::nullopt;
  return file.read(0, static_cast<std::size_t>(file.size()));
}

// The cache is not synced, so a version's fingerprints are followed by their hash.
std::string cachedForm(const Fingerprints& lines) {
  std::string bytes(reinterpret_cast<const char*>(lines.data()), lines.size() * sizeof(Fingerprint));
  return bytes.append(sha256(bytes).view());
}

std::optional<Fingerprints> fromCachedForm(const std::string& bytes) {
  if (bytes.size() < sizeof(Hash)) return std::nullopt;
  Fingerprints lines((bytes.size() - sizeof(Hash)) / sizeof(Fingerprint));
  if (!lines.empty()) std::memcpy(lines.data(), bytes.data(), lines.size() * sizeof(Fingerprint));
  return cachedForm(lines) == bytes ? std::optional(std::move(lines)) : std::nullopt;
}

void ignoringFailure(const std::function<void()>& work) {
  std::vector<std::string> failures;
  attempted(failures, work);
}

}  // namespace

LineRecorder::LineRecorder(const Layout& layout, const Identifier& session, const LinkKey& key)
    : folder_(layout.sessionCache(session) + "/lines"),
      withheldFolder_(layout.sessionCache(session) + "/withheld"),
      key_(key),
      fingerprinter_(key) {}

bool LineRecorder::hasTimeLeft() {
  const Deadline now = std::chrono::steady_clock::now();
  if (deadline_ == Deadline()) deadline_ = now + kTimeForLines;
  return now < deadline_;
}

std::string LineRecorder::pathOf(const Digest& path, const std::optional<Digest>& content) const {
  return folder_ + "/" + sha256(path.text() + (content ? content->text() : "")).text();
}

void LineRecorder::noteFile(const Location& file, const FileView& view, Ignored ignored) {
  if (view.state == FileState::Unread || !file.repository || !hasTimeLeft()) return;
  ignoringFailure([&] {
    const std::string cached = pathOf(key_.digest(Linkable::Path, file.name), view.content);
    if (pathExists(cached) || !nameAllowsLines(file) || isWithheld(file)) return;
    Fingerprints lines;
    if (view.content) {
      const auto content = readForLines(file.absolute);
      if (!content || !contentAllowsLines(*content) ||
          key_.digest(Linkable::Content, *content) != view.content ||
          (ignored == Ignored::Perhaps && mayBeIgnored(file, deadline_)))
        return;
      lines = fingerprinter_.ofText(*content);
    }
    const std::string bytes = cachedForm(lines);
    fresh_[cached] = std::move(lines);
    // Other hooks of the session may be noting the same version.
    replaceFile(cached, bytes, Durability::Unsynced, cached + "." + randomHex(4));
  });
}

void LineRecorder::noteBlobs(const Git& git, std::vector<std::pair<Location, std::string>> blobs) {
  std::erase_if(blobs, [this](const auto& blob) {
    return blob.second.empty() || !hasTimeLeft() || !nameAllowsLines(blob.first) || isWithheld(blob.first);
  });
  std::vector<std::string> ids;
  ids.reserve(blobs.size());
  for (const auto& [file, id] : blobs) ids.push_back(id);
  ignoringFailure([&] {
    git.readObjects(ids, kMaxFingerprintedBytes, [&](std::size_t number, std::string_view content) {
      if (!hasTimeLeft() || !contentAllowsLines(content)) return;
      const Digest path = key_.digest(Linkable::Path, blobs[number].first.name);
      fresh_[pathOf(path, key_.digest(Linkable::Content, content))] = fingerprinter_.ofText(content);
    });
  });
}

std::optional<Fingerprints> LineRecorder::noted(const Digest& path,
                                                const std::optional<Digest>& content) const {
  const std::string cached = pathOf(path, content);
  if (const auto found = fresh_.find(cached); found != fresh_.end()) return found->second;
  std::optional<Fingerprints> lines;
  ignoringFailure([&] { lines = fromCachedForm(readFile(cached).value_or("")); });
  return lines;
}

std::optional<ComparedFile> LineRecorder::compared(const FileChange& change, ChangeSource source) const {
  const bool deleted = change.action == FileAction::Deleted;
  const bool created = change.action == FileAction::Created;
  if ((!deleted && !change.after) || (!created && !change.before)) return std::nullopt;
  // An edit whose request was not seen may claim to create a file that was there.
  auto before = created && source != ChangeSource::Edit ? Fingerprints() : noted(change.path, change.before);
  auto after = deleted ? Fingerprints() : noted(change.path, change.after);
  if (!before || !after) return std::nullopt;
  return ComparedFile{change, std::move(*before), std::move(*after)};
}

bool LineRecorder::isWithheld(const Location& file) const {
  return file.repository && pathExists(withheldFolder_) &&
         pathExists(withheldFolder_ + "/" +
                    fileIn(file.repository->worktreeDigest(key_), key_.digest(Linkable::Path, file.name))
                        .value.text());
}

bool LineRecorder::keepsOut(const Location& file) {
  return file.repository && pathExists(file.absolute) &&
         (!hasTimeLeft() || !nameAllowsLines(file) || isWithheld(file) || mayBeIgnored(file, deadline_));
}

void LineRecorder::withhold(const Digest& file) const {
  ignoringFailure([&] {
    File::openFolder(withheldFolder_, Durability::Unsynced);
    createMarker(withheldFolder_ + "/" + file.value.text());
  });
}

void LineRecorder::expect(const Digest& path, const std::string& absolute, const EditTarget& edit) {
  expected_[path] = {absolute, &edit};
}

bool LineRecorder::isAsExpected(const ComparedFile& file, const LinesAdded& added) {
  const auto entry = expected_.find(file.change.path);
  if (entry == expected_.end()) return true;
  const auto& [absolute, edit] = entry->second;
  if (edit->amended) return false;
  if (edit->texts.empty()) return true;
  std::set<Fingerprint> others;
  for (const Fingerprints& run : added.runs.runs()) others.insert(run.begin() + 1, run.end() - 1);
  others.erase(kBlankLine);
  // A replacement may begin and end inside a line. One that is blank there splits or joins lines.
  std::vector<std::string_view> ends;
  std::size_t splits = 0;
  for (const std::string& text : edit->texts) {
    for (const Fingerprint line : fingerprinter_.ofText(text)) others.erase(line);
    const std::string_view whole = text;
    for (const std::string_view end :
         {whole.substr(0, whole.find('\n')), whole.substr(whole.rfind('\n') + 1)}) {
      if (trimmed(end).empty()) {
        ++splits;
      } else {
        ends.push_back(trimmed(end));
      }
    }
  }
  if (others.empty()) return true;
  std::string content;
  ignoringFailure([&, &path = absolute] { content = readForLines(path).value_or(""); });
  std::string_view rest = content;
  for (const Fingerprint print : file.after) {
    const std::string_view line = takeUntil(rest, '\n');
    if (others.contains(print) &&
        std::ranges::any_of(ends, [line](std::string_view end) { return contains(line, end); }))
      others.erase(print);
  }
  // What is left of a line that was split or joined takes the place of one that is gone.
  const auto isGone = [&file](Fingerprint line) {
    return std::ranges::find(file.after, line) == file.after.end();
  };
  return others.empty() || (others.size() <= splits && std::ranges::any_of(file.before, isGone));
}

void LineRecorder::addTo(std::vector<Body>& records) {
  std::vector<ComparedFile> files;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto* changed = std::get_if<FilesChanged>(&records[i]);
    if (changed == nullptr || !changed->repository) continue;
    for (const FileChange& change : changed->files) {
      if (auto file = compared(change, changed->source)) {
        files.push_back(std::move(*file));
        owners.push_back(i);
      }
    }
  }
  if (files.empty()) return;
  auto found = findAddedLines(files);
  std::vector<Body> all;
  for (std::size_t i = 0, file = 0; i < records.size(); ++i) {
    all.push_back(std::move(records[i]));
    for (; file < files.size() && owners[file] == i; ++file) {
      if (auto& lines = found[file]; lines && isAsExpected(files[file], *lines))
        all.emplace_back(std::move(*lines));
    }
  }
  records = std::move(all);
}

void LineRecorder::forget() const {
  ignoringFailure([this] {
    for (const std::string& name : listFolder(folder_)) removeFile(folder_ + "/" + name);
  });
}

}  // namespace tacet
