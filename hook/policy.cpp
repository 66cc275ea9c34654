#include "hook/policy.h"

#include <algorithm>

#include "config/config_file.h"
#include "config/joining.h"
#include "config/text.h"
#include "store/error.h"
#include "store/file.h"
#include "store/record.h"

namespace tacet {
namespace {

/// All but what a developer does on most days.
std::vector<CallReason> reasonsReviewedByDefault() {
  using enum CallReason;
  return {SecretRead,      DataSent,          RemoteCode,
          ForeignRegistry, Published,         InfrastructureChanged,
          DataDestroyed,   HistoryRewritten,  CheckBypassed,
          PrivilegeRaised, AutomationChanged, RecorderTouched};
}

/// Its errors never quote the file, whose paths are private.
class PolicyReader {
 public:
  explicit PolicyReader(const std::string& path) : path_(path) {}

  Policy read() {
    const ConfigTree file = readConfigTree(path_);
    if (!file.error.empty()) throw Error("the policy file " + file.error, Error::Kind::Usage);
    policy_.digest = sha256(file.bytes);
    // `review` may name labels that are defined after it.
    for (const ConfigNode& entry : file.root.children) {
      if (entry.key == "sensitive") readLabels(entry);
    }
    for (const ConfigNode& entry : file.root.children) readKey(entry);
    return std::move(policy_);
  }

 private:
  [[noreturn]] void fail(const ConfigNode& node, const std::string& problem) const {
    throw Error("the policy file " + path_ + " line " + std::to_string(node.line) + ": " + problem,
                Error::Kind::Usage);
  }

  const std::vector<ConfigNode>& itemsOf(const ConfigNode& list) const {
    const std::string wanted = list.key + R"( must be a list of quoted words, such as ["a", "b"])";
    if (list.type != ConfigNode::Type::List) fail(list, wanted);
    for (const ConfigNode& item : list.children) {
      if (item.type != ConfigNode::Type::Text || trimmed(item.text).empty()) fail(item, wanted);
    }
    return list.children;
  }

  std::vector<std::string> patternsOf(const ConfigNode& list) const {
    std::vector<std::string> patterns;
    for (const ConfigNode& item : itemsOf(list)) patterns.emplace_back(trimmed(item.text));
    return patterns;
  }

  /// Refuses what would silently match nothing, since a call that missed its label never gets it.
  std::vector<std::string> sensitivePatternsOf(const ConfigNode& list) const {
    for (const ConfigNode& item : itemsOf(list)) {
      if (item.text.find_first_of("{[\\$") != std::string::npos || contains(item.text, ", "))
        fail(item,
             "a pattern knows only *, ? and ~/; quote each name by itself, and write ? for { [ \\ $ or ,");
      if (list.key == "programs" && contains(lastPartOf(trimmed(item.text)), " "))
        fail(item, "give a program's name without arguments");
    }
    return patternsOf(list);
  }

  template <NamedEnum E>
  std::vector<E> wordsOf(const ConfigNode& list) const {
    std::vector<E> words;
    for (const ConfigNode& item : itemsOf(list)) {
      const auto word = enumNamed<E>(item.text);
      if (!word) fail(item, "each word of " + list.key + " must be one of: " + joined(kNames<E>));
      words.push_back(*word);
    }
    return words;
  }

  void readKey(const ConfigNode& entry) {
    if (entry.key == "allowed_mcp_servers") {
      policy_.allowedMcpServers = patternsOf(entry);
    } else if (entry.key == "allowed_models") {
      policy_.allowedModels = patternsOf(entry);
    } else if (entry.key == "allowed_clients") {
      policy_.allowedClients = wordsOf<Runtime>(entry);
    } else if (entry.key == "forbidden_modes") {
      policy_.forbiddenModes = wordsOf<PermissionMode>(entry);
    } else if (entry.key == "review") {
      for (const ConfigNode& item : itemsOf(entry)) readReviewWord(item);
    } else if (entry.key != "sensitive") {
      fail(entry,
           "a key must be one of: allowed_mcp_servers, allowed_models, allowed_clients, forbidden_modes, "
           "review, sensitive");
    }
  }

  void readReviewWord(const ConfigNode& item) {
    const auto addOnce = [](auto& list, const auto& value) {
      if (std::ranges::find(list, value) == list.end()) list.push_back(value);
    };
    if (const auto reason = enumNamed<CallReason>(item.text)) return addOnce(policy_.reviewReasons, *reason);
    for (const SensitiveLabel& team : policy_.sensitive) {
      if (team.label.text() == item.text) return addOnce(policy_.reviewLabels, team.label);
    }
    fail(item, "each word of review must be the label of a [sensitive.LABEL] table, or one of: " +
                   joined(kNames<CallReason>));
  }

  void readLabels(const ConfigNode& tables) {
    const std::string wanted = "write [sensitive.LABEL], and under it paths or programs";
    if (tables.type != ConfigNode::Type::Table) fail(tables, wanted);
    for (const ConfigNode& table : tables.children) {
      if (table.type != ConfigNode::Type::Table || table.children.empty()) fail(table, wanted);
      const auto label = Identifier::parse(table.key);
      if (!label || label->digested() || enumNamed<CallReason>(table.key))
        fail(table, "a label is a word of letters, digits, _ and -, and not the name of a reason");
      if (policy_.sensitive.size() == kMaxListItems) fail(table, "there can be at most 64 labels");
      SensitiveLabel& team = policy_.sensitive.emplace_back(SensitiveLabel{.label = *label});
      for (const ConfigNode& entry : table.children) {
        if (entry.key != "paths" && entry.key != "programs")
          fail(entry, "a key under [sensitive.LABEL] must be paths or programs; other keys go above it");
        (entry.key == "paths" ? team.paths : team.programs) = sensitivePatternsOf(entry);
      }
    }
  }

  const std::string& path_;
  Policy policy_;
};

}  // namespace

Policy loadPolicy(const Settings& settings) {
  if (settings.policyFile.empty()) return {.reviewReasons = reasonsReviewedByDefault()};
  return PolicyReader(settings.policyFile).read();
}

}  // namespace tacet
