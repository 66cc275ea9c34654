#include "ops/clients/settings/settings_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "config/text.h"
#include "ops/clients/settings/commented_json.h"
#include "store/file.h"
#include "store/json.h"
#include "store/timestamp.h"

namespace tacet {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::int64_t kMaxFileBytes = 8 << 20;
// A tree that keeps its order searches an object for each member, which is quadratic.
constexpr int kMaxMembers = 20'000;

Tree parseSettings(const std::string& path, std::string text, JsonSyntax syntax) {
  constexpr std::array kNotAllowed{", without comments or trailing commas", ", without trailing commas", ""};
  if (syntax != JsonSyntax::Strict) text = withoutComments(text);
  if (syntax == JsonSyntax::CommentsAndTrailingCommas) text = withoutTrailingCommas(text);
  if (trimmed(withoutBom(text)).empty()) return Tree::object();
  int members = 0;
  const auto limit = [&](int depth, Tree::parse_event_t event, Tree&) {
    const bool counts = event == Tree::parse_event_t::key || event == Tree::parse_event_t::object_start;
    if (counts && ++members > kMaxMembers) refuseFile(path, "has more than 20,000 objects and members");
    if (std::cmp_greater(depth, kMaxJsonDepth)) refuseFile(path, "is nested more than 256 levels deep");
    return true;
  };
  try {
    return Tree::parse(text, limit);
  } catch (const Tree::parse_error& error) {
    // The library's description quotes the file, which may hold a secret.
    const auto read = std::string_view(text).substr(0, error.byte - 1);
    refuseFile(path, "is not valid JSON at line " + std::to_string(std::ranges::count(read, '\n') + 1) +
                         " (save it as UTF-8" + kNotAllowed.at(static_cast<std::size_t>(syntax)) + ")");
  } catch (const Tree::out_of_range&) {
    refuseFile(path, "holds a number that is out of range");
  }
}

/// The file that a chain of links ends at, even if it does not exist yet.
std::string linkTarget(const std::string& path) {
  std::filesystem::path target = path;
  while (std::filesystem::is_symlink(target)) target = target.parent_path() / read_symlink(target);
  return target;
}

/// With the modes that the umask allows, not the store's: every user's client has to read managed settings.
void createSharedFile(const std::string& path, std::string_view text) {
  std::error_code reportedByTheWrite;
  std::filesystem::create_directories(parentOf(path), reportedByTheWrite);
  const mode_t mask = ::umask(0);
  ::umask(mask);
  replaceSharedFile(path, text, {.mode = static_cast<mode_t>(0644 & ~mask)});
}

}  // namespace

void refuseFile(const std::string& path, const std::string& cause) {
  throw Error(path + " " + cause + "; it was left as it is");
}

std::optional<std::string> readClientFile(const std::string& path) {
  const auto file = File::openToRead(path);
  if (!file) return std::nullopt;
  if (!std::filesystem::is_regular_file(path) || file->size() > kMaxFileBytes) {
    refuseFile(path, "is not a regular file of at most 8 MiB");
  }
  return file->read(0, file->size());
}

std::optional<std::string> FileEdit::save() const {
  const std::string target = linkTarget(path);
  if (!after) {
    removeFile(path);
    return std::nullopt;
  }
  struct stat status {};
  if (!before || ::stat(target.c_str(), &status) != 0) {
    createSharedFile(target, *after);
    return std::nullopt;
  }
  std::string backup = Timestamp::now().text();
  std::erase(backup, ':');
  backup.insert(0, path + ".tacet-backup-");
  replaceFile(backup, *before, Durability::Synced);
  replaceSharedFile(target, *after,
                    {static_cast<mode_t>(status.st_mode & 07777), status.st_uid, status.st_gid});
  return backup;
}

JsonSettings::JsonSettings(std::string path, JsonSyntax syntax)
    : path_(std::move(path)),
      original_(readClientFile(path_)),
      root_(std::make_unique<Tree>(parseSettings(path_, original_.value_or(""), syntax))),
      before_(plainText()) {
  if (!root_->is_object()) refuseFile(path_, "does not hold a JSON object");
}

JsonSettings::~JsonSettings() = default;

bool JsonSettings::hasBom() const {
  return original_ && withoutBom(*original_).size() != original_->size();
}

std::string JsonSettings::plainText() const {
  return root_->dump(2) + "\n";
}

FileEdit JsonSettings::edit() const {
  const std::string plain = plainText();
  std::string old(withoutBom(original_.value_or("")));
  std::erase(old, '\r');
  return {path_, original_, withoutComments(old) == old ? plain : rewrittenJson(old, *root_),
          plain != before_};
}

}  // namespace tacet
