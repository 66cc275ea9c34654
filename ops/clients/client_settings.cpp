#include "ops/clients/client_settings.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "config/joining.h"
#include "config/text.h"
#include "hook/shell_words.h"
#include "store/file.h"
#include "store/json.h"
#include "store/timestamp.h"

namespace tacet {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::int64_t kMaxFileBytes = 8 << 20;
// A tree that keeps its order searches an object for each member, which is quadratic.
constexpr int kMaxMembers = 20'000;

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error(path + " " + cause + "; it was left as it is");
}

std::optional<std::string> readBounded(const std::string& path) {
  const auto file = File::openToRead(path);
  if (!file) return std::nullopt;
  if (!std::filesystem::is_regular_file(path) || file->size() > kMaxFileBytes) {
    refuse(path, "is not a regular file of at most 8 MiB");
  }
  return file->read(0, file->size());
}

Tree parseSettings(const std::string& path, const std::string& text) {
  if (trimmed(withoutBom(text)).empty()) return Tree::object();
  int members = 0;
  const auto limit = [&](int depth, Tree::parse_event_t event, Tree&) {
    const bool counts = event == Tree::parse_event_t::key || event == Tree::parse_event_t::object_start;
    if (counts && ++members > kMaxMembers) refuse(path, "has more than 20,000 objects and members");
    if (std::cmp_greater(depth, kMaxJsonDepth)) refuse(path, "is nested more than 256 levels deep");
    return true;
  };
  try {
    return Tree::parse(text, limit);
  } catch (const Tree::parse_error& error) {
    // The library's description quotes the file, which may hold a secret.
    const auto read = std::string_view(text).substr(0, error.byte - 1);
    refuse(path, "is not valid JSON at line " + std::to_string(std::ranges::count(read, '\n') + 1) +
                     " (save it as UTF-8, without comments or trailing commas)");
  } catch (const Tree::out_of_range&) {
    refuse(path, "holds a number that is out of range");
  }
}

std::string textMember(const Tree& object, const char* name) {
  return object.contains(name) && object[name].is_string() ? object[name].get<std::string>() : "";
}

/// With `args` there is no shell, and the command is the program's path.
std::optional<std::string> hookProgramOf(const Tree& entry) {
  const std::string command = textMember(entry, "command");
  return hookProgramIn(entry.contains("args") ? shellQuoted(command) : command);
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

std::optional<std::string> hookProgramIn(const std::string& command) {
  std::vector<std::string> programs;
  forEachPipeline(command, [&programs](std::span<const SimpleCommand> pipeline) {
    for (const SimpleCommand& part : pipeline) programs.emplace_back(part.words.c_str());
  });
  if (programs.size() != 1 || lastPartOf(programs.front()) != "tacet-hook") return std::nullopt;
  return programs.front();
}

ClientSettings::ClientSettings(std::string path)
    : path_(std::move(path)),
      original_(readBounded(path_)),
      root_(std::make_unique<Tree>(parseSettings(path_, original_.value_or("")))),
      before_(text()) {
  if (!root_->is_object()) refuse(path_, "does not hold a JSON object");
  const Tree hooks = root_->value("hooks", Tree::object());
  if (!hooks.is_object()) refuse(path_, "has a \"hooks\" that is not an object");
  for (const auto& [event, groups] : hooks.items()) {
    if (!groups.is_array() && !eventTypeNamed(event).name.empty()) {
      refuse(path_, "has a \"hooks." + event + "\" that is not a list");
    }
  }
}

ClientSettings::~ClientSettings() = default;

std::vector<HookEntry> ClientSettings::entries() const {
  std::vector<HookEntry> found;
  const Tree hooks = root_->value("hooks", Tree::object());
  for (const auto& [event, groups] : hooks.items()) {
    for (std::size_t group = 0; groups.is_array() && group < groups.size(); ++group) {
      if (!groups[group].contains("hooks") || !groups[group]["hooks"].is_array()) continue;
      const Tree& list = groups[group]["hooks"];
      const std::string matcher = textMember(groups[group], "matcher");
      for (std::size_t index = 0; index < list.size(); ++index) {
        const bool narrowed = (!matcher.empty() && matcher != "*") || list[index].contains("if");
        if (const auto program = hookProgramOf(list[index])) {
          found.push_back({event, *program, group, index, narrowed});
        }
      }
    }
  }
  return found;
}

void ClientSettings::registerHook(const std::string& program, std::span<const EventType> events) {
  std::set<std::string, std::less<>> kept;
  std::vector<HookEntry> stale;
  for (const HookEntry& entry : entries()) {
    const bool wanted = std::ranges::find(events, entry.event, &EventType::name) != events.end();
    if (!wanted || entry.program != program || entry.narrowed || !kept.insert(entry.event).second) {
      stale.push_back(entry);
    }
  }
  // Adding first keeps each event's key in its place.
  for (const EventType& event : events) {
    if (kept.contains(event.name)) continue;
    const Tree entry{
        {"type", "command"}, {"command", shellQuoted(program)}, {"timeout", event.timeoutSeconds}};
    (*root_)["hooks"][std::string(event.name)].push_back(Tree::object({{"hooks", Tree::array({entry})}}));
  }
  std::for_each(stale.rbegin(), stale.rend(), [this](const HookEntry& entry) { remove(entry); });
}

void ClientSettings::removeHooks() {
  const auto ours = entries();
  std::for_each(ours.rbegin(), ours.rend(), [this](const HookEntry& entry) { remove(entry); });
}

/// Also removes each container that this leaves empty.
void ClientSettings::remove(const HookEntry& entry) {
  Tree& hooks = (*root_)["hooks"];
  Tree& groups = hooks[entry.event];
  groups[entry.group]["hooks"].erase(entry.index);
  if (groups[entry.group]["hooks"].empty()) groups.erase(entry.group);
  if (groups.empty()) hooks.erase(entry.event);
  if (hooks.empty()) root_->erase("hooks");
}

bool ClientSettings::changed() const {
  return text() != before_;
}

std::string ClientSettings::text() const {
  return root_->dump(2) + "\n";
}

std::optional<std::string> ClientSettings::save() const {
  const std::string target = linkTarget(path_);
  struct stat status {};
  if (!original_ || ::stat(target.c_str(), &status) != 0) {
    createSharedFile(target, text());
    return std::nullopt;
  }
  std::string backup = Timestamp::now().text();
  std::erase(backup, ':');
  backup.insert(0, path_ + ".tacet-backup-");
  replaceFile(backup, *original_, Durability::Synced);
  replaceSharedFile(target, text(),
                    {static_cast<mode_t>(status.st_mode & 07777), status.st_uid, status.st_gid});
  return backup;
}

}  // namespace tacet
