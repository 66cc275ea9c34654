#include "ops/clients/settings/client_settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "config/joining.h"
#include "hook/shell_words.h"
#include "store/file.h"

namespace tacet {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::string_view kNeverFails = " || true";

std::string textMember(const Tree& object, std::string_view name) {
  const auto found = object.find(std::string(name));
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

bool isHookGroup(const Tree& item) {
  return item.contains("hooks") && item["hooks"].is_array();
}

bool hasMatcher(const Tree& item) {
  const std::string matcher = textMember(item, "matcher");
  return !matcher.empty() && matcher != "*";
}

std::string commandOf(const Tree& entry, const HookFormat& format) {
  const std::string own = textMember(entry, format.commandKey);
  return own.empty() ? textMember(entry, "command") : own;
}

/// Without its place. With `args` there is no shell, and the command is the program's path.
std::optional<HookEntry> hookEntryOf(const Tree& entry, const HookFormat& format) {
  const std::string command = commandOf(entry, format);
  const auto program = hookProgramIn(entry.contains("args") ? shellQuoted(command) : command);
  if (!program) return std::nullopt;
  const auto timeout = entry.find(std::string(format.timeoutKey));
  const bool hasty =
      timeout != entry.end() && timeout->is_number() && *timeout < format.timeoutUnitsPerSecond;
  const std::string name = textMember(entry, "name");
  return HookEntry{
      .program = *program, .narrowed = hasty || entry.contains("if"), .name = name.empty() ? command : name};
}

std::string silenced(const std::string& command) {
  return command + " >/dev/null 2>&1" + std::string(kNeverFails);
}

std::string wordsAfterProgram(const HookCommand& command) {
  return command.waryClient.empty() ? "" : silenced(" --client " + std::string(command.waryClient));
}

std::string commandLineOf(const HookCommand& command) {
  std::string line;
  // A client may fill in `$NAME` anywhere in its settings, between quotes too.
  for (const char c : shellQuoted(command.program))
    line.append(1, c).append(c == '$' && !command.waryClient.empty() ? "''" : "");
  return line + wordsAfterProgram(command);
}

}  // namespace

std::optional<std::string> hookProgramIn(std::string_view command) {
  if (command.ends_with(kNeverFails)) command.remove_suffix(kNeverFails.size());
  std::vector<std::string> programs;
  forEachPipeline(command, [&programs](std::span<const SimpleCommand> pipeline) {
    for (const SimpleCommand& part : pipeline) programs.emplace_back(part.words.c_str());
  });
  if (programs.size() != 1 || lastPartOf(programs.front()) != "tacet-hook") return std::nullopt;
  return programs.front();
}

ClientSettings::ClientSettings(std::string path, const HookFormat& format)
    : file_(std::move(path), format.syntax), format_(format) {
  const Tree hooks = file_.root().value("hooks", Tree::object());
  if (!hooks.is_object()) refuseFile(file_.path(), "has a \"hooks\" that is not an object");
  for (const auto& [event, groups] : hooks.items()) {
    if (!groups.is_array() && !eventTypeNamed(event).name.empty()) {
      refuseFile(file_.path(), "has a \"hooks." + event + "\" that is not a list");
    }
  }
}

std::vector<HookEntry> ClientSettings::entries() const {
  std::vector<HookEntry> found;
  const Tree hooks = file_.root().value("hooks", Tree::object());
  for (const auto& [event, groups] : hooks.items()) {
    for (std::size_t group = 0; groups.is_array() && group < groups.size(); ++group) {
      const Tree& item = groups[group];
      const bool narrowed = hasMatcher(item) || isHookGroup(item) != format_.grouped;
      const Tree list = isHookGroup(item) ? item["hooks"] : Tree::array({item});
      for (std::size_t index = 0; index < list.size(); ++index) {
        if (const auto entry = hookEntryOf(list[index], format_))
          found.push_back({event, entry->program, group, index, narrowed || entry->narrowed, entry->name});
      }
    }
  }
  return found;
}

FileEdit ClientSettings::registerHook(const HookCommand& command, std::span<const EventType> events) {
  if (format_.versioned && file_.root().emplace("version", 1).first.value() != 1)
    refuseFile(file_.path(), "has a \"version\" that is not 1");
  std::set<std::string, std::less<>> kept;
  std::vector<HookEntry> stale;
  for (const HookEntry& entry : entries()) {
    const bool wanted = std::ranges::find(events, entry.event, &EventType::name) != events.end();
    const bool right = entry.program == command.program && !entry.narrowed &&
                       commandOf(at(entry), format_).ends_with(wordsAfterProgram(command));
    if (!wanted || !right || !kept.insert(entry.event).second) stale.push_back(entry);
  }
  // Adding first keeps each event's key in its place.
  for (const EventType& event : events) {
    if (!kept.contains(event.name)) add(command, event);
  }
  remove(stale);
  if (!command.waryKey.empty()) {
    for (const HookEntry& entry : entries()) {
      const std::string line =
          at(entry).contains("args") ? commandLineOf(command) : commandOf(at(entry), format_);
      at(entry)[std::string(command.waryKey)] = silenced(line);
    }
  }
  FileEdit edit = file_.edit();
  edit.changed = edit.changed || (format_.refusesBom && file_.hasBom());
  return edit;
}

FileEdit ClientSettings::removeHooks() {
  remove(entries());
  FileEdit edit = file_.edit();
  if (lastPartOf(edit.path).starts_with("tacet.") &&
      edit.after == Tree{{"version", 1}, {"hooks", Tree::object()}}.dump(2) + "\n")
    edit.after.reset();
  return edit;
}

Tree& ClientSettings::at(const HookEntry& entry) {
  Tree& item = file_.root()["hooks"][entry.event][entry.group];
  return isHookGroup(item) ? item["hooks"][entry.index] : item;
}

void ClientSettings::add(const HookCommand& command, const EventType& event) {
  Tree entry{{"type", "command"},
             {std::string(format_.commandKey), commandLineOf(command)},
             {std::string(format_.timeoutKey), event.timeoutSeconds * format_.timeoutUnitsPerSecond}};
  if (!format_.name.empty()) entry["name"] = std::string(format_.name);
  Tree& list = file_.root()["hooks"].emplace(std::string(event.name), Tree::array()).first.value();
  if (!list.is_array())
    refuseFile(file_.path(), "has a \"hooks." + std::string(event.name) + "\" that is not a list");
  list.push_back(format_.grouped ? Tree::object({{"hooks", Tree::array({entry})}}) : entry);
}

/// Also removes each container that this leaves empty, but for the `hooks` of a file that is there for them.
void ClientSettings::remove(const std::vector<HookEntry>& entries) {
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    Tree& hooks = file_.root()["hooks"];
    Tree& groups = hooks[entry->event];
    Tree& item = groups[entry->group];
    if (isHookGroup(item)) item["hooks"].erase(entry->index);
    if (!isHookGroup(item) || item["hooks"].empty()) groups.erase(entry->group);
    if (groups.empty()) hooks.erase(entry->event);
    if (hooks.empty() && !format_.versioned) file_.root().erase("hooks");
  }
}

}  // namespace tacet
