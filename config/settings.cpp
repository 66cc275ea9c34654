#include "config/settings.h"

#include <algorithm>
#include <cstdlib>
#include <variant>

#include "config/config_file.h"
#include "config/delivery.h"
#include "config/endpoint.h"
#include "config/login_name.h"
#include "config/secret_file.h"
#include "config/text.h"

namespace tacet {
namespace {

using Area = SettingProblem::Area;

struct Text {
  std::string* value;
};
struct Path {
  std::string* value;
};
/// One that a repository must not be able to stand in for, so a config file names it from its own folder.
struct OwnPath {
  std::string* value;
};
struct Flag {
  bool* value;
};
struct Number {
  std::int64_t* value;
  std::int64_t most;
};
struct Url {
  std::string* value;
};
struct Secret {
  std::string* value;
};
struct SecretFile {
  std::string* value;
  std::size_t leastBytes;
};

struct Row {
  std::string key;    ///< In a file. The variable is TACET_ and the same in capitals.
  std::string alias;  ///< Another recorder's variable with the same meaning.
  std::variant<Text, Path, OwnPath, Flag, Number, Url, Secret, SecretFile> target;
  Area area = Area::Capture;
  std::string owner;  ///< The target that it belongs to.
};

void addTargetRows(TargetSettings& target, std::initializer_list<std::string_view> extras,
                   std::vector<Row>& table) {
  const auto add = [&](const char* suffix, decltype(Row::target) value, const char* alias = "") {
    table.push_back({target.name + suffix, target.name == kIngestTarget ? alias : "", value, Area::Delivery,
                     target.name});
  };
  add("_url", Url{&target.url}, "VERITIO_INGEST_URL");
  add("_key", Secret{&target.key}, "VERITIO_INGEST_KEY");
  add("_key_file", SecretFile{&target.key, 1}, "VERITIO_INGEST_KEY_FILE");
  add("_ca_file", Path{&target.caFile});
  add("_allow_http", Flag{&target.allowHttp});
  add("_timeout_ms", Number{&target.timeoutMs, 30'000}, "VERITIO_INGEST_TIMEOUT_MS");
  if (target.name == kIngestTarget) add("_pin", Text{&target.pin});
  const auto takes = [extras](std::string_view suffix) { return std::ranges::count(extras, suffix) > 0; };
  if (takes("_user")) add("_user", Text{&target.user});
  if (takes("_table")) add("_table", Text{&target.table});
  if (takes("_org_id")) add("_org_id", Text{&target.organization});
}

std::vector<Row> settingsTable(Settings& s) {
  TargetSettings& ingest = s.ingest;
  std::vector<Row> table{
      {"dir", "VERITIO_LOCAL_DIR", Path{&s.dir}},
      {"tenant_id", "VERITIO_TENANT_ID", Text{&s.tenantId}},
      {"actor_id", "VERITIO_ACTOR_ID", Text{&s.actorId}},
      {"agent_actor_id", "VERITIO_AGENT_ACTOR_ID", Text{&s.agentActorId}},
      {"environment", "VERITIO_ENVIRONMENT", Text{&s.environment}},
      {"workspace_id", "VERITIO_WORKSPACE_ID", Text{&s.workspaceId}},
      {"activity_episode_id", "VERITIO_ACTIVITY_EPISODE_ID", Text{&s.activityEpisodeId}},
      {"link_key_file", "", SecretFile{&s.sharedLinkKey, 24}},
      {"trace_dir", "CCG_TRACE_DIR", Path{&s.traceDir}},
      {"trace_name", "", Text{&s.traceName}},
      {"policy_file", "", OwnPath{&s.policyFile}},
      {"prices_file", "", OwnPath{&s.pricesFile}},
      {"scan_timeout_ms", "", Number{&s.scanTimeoutMs, 20'000}},
      {"retention_min_days", "", Number{&s.retentionMinDays, 36'500}},
      {"background", "", Flag{&s.background}},
      {"content_access", "", Flag{&s.contentAccess}},
      {"line_evidence", "", Flag{&s.lineEvidence}},
      {"claude_root", "", Path{&s.claudeRoot}},
      {"codex_root", "", Path{&s.codexRoot}},
      {"hermes_root", "", Path{&s.hermesRoot}},
      {"witness_vkey", "", Text{&s.witnessKey}, Area::Delivery, s.ingest.name},
      {"witness_url", "", Url{&s.witnessUrl}, Area::Delivery, s.ingest.name},
      {"spool_hard_batches", "VERITIO_SPOOL_HARD_BATCHES", Number{&ingest.hardBatches, 10'000},
       Area::Delivery},
      {"spool_hard_bytes", "VERITIO_SPOOL_HARD_BYTES", Number{&ingest.hardBytes, 10'000'000'000},
       Area::Delivery},
      {"read_key", "", Secret{&s.read.key}, Area::Delivery, s.read.name},
      {"read_key_file", "", SecretFile{&s.read.key, 1}, Area::Delivery, s.read.name},
      {"read_ca_file", "", Path{&s.read.caFile}, Area::Delivery, s.read.name},
      {"read_allow_http", "", Flag{&s.read.allowHttp}, Area::Delivery, s.read.name},
  };
#define TACET_ROW(name, ...) addTargetRows(s.name, {__VA_ARGS__}, table);
  TACET_TARGETS(TACET_ROW)
#undef TACET_ROW
  return table;
}

/// Stores one value, or returns what it should have been.
struct Assign {
  using Expected = std::optional<std::string>;
  const std::string& text;
  const std::string& home;
  std::string folder;  ///< Of the config file, with its slash. Empty for a variable.

  std::string path() const { return text.starts_with("~/") && !home.empty() ? home + text.substr(1) : text; }

  Expected operator()(Text target) const {
    *target.value = text;
    return std::nullopt;
  }
  Expected operator()(Path target) const {
    *target.value = path();
    return std::nullopt;
  }
  Expected operator()(OwnPath target) const {
    *target.value = path().starts_with('/') ? path() : folder + text;
    return std::nullopt;
  }
  Expected operator()(Flag target) const {
    const std::string word = lowercased(text);
    const bool on = word == "1" || word == "true" || word == "yes" || word == "on";
    if (!on && word != "0" && word != "false" && word != "no" && word != "off") return "true or false";
    *target.value = on;
    return std::nullopt;
  }
  Expected operator()(Number target) const {
    const auto number = parseInteger(text);
    if (!number || *number < 1 || *number > target.most) {
      return "a whole number from 1 to " + std::to_string(target.most);
    }
    *target.value = *number;
    return std::nullopt;
  }
  Expected operator()(Url target) const {
    if (!inspectUrl(text)) return "an http:// or https:// URL without credentials";
    *target.value = text;
    return std::nullopt;
  }
  Expected operator()(Secret target) const { return (*this)(Text{target.value}); }
  Expected operator()(SecretFile target) const {
    const auto secret = readSecretFile(path());
    if (!secret || secret->size() < target.leastBytes) {
      return "a readable file holding a key of " + std::to_string(target.leastBytes) + " to 4096 bytes";
    }
    *target.value = *secret;
    return std::nullopt;
  }
};

/// The three places a value can come from.
class Layers {
 public:
  Layers(const Environment& environment, std::string_view managedFile)
      : environment_(environment), managed_(readConfigFile(std::string(managedFile))) {
    if (const std::string path = userConfigFile(environment); !path.empty()) user_ = readConfigFile(path);
  }

  struct Given {
    std::string text;
    std::string origin;
    int strength;
  };
  static constexpr int kFromEnvironment = 2;

  std::optional<Given> find(const Row& row) const {
    if (auto given = inFile(managed_, row, kFromEnvironment + 1)) return given;
    for (const std::string& name : {variableFor(row.key), row.alias}) {
      const std::string text(trimmed(name.empty() ? "" : environment_(name).value_or("")));
      if (!text.empty()) return Given{text, name, kFromEnvironment};
    }
    return inFile(user_, row, kFromEnvironment - 1);
  }

  /// Zero for a variable, and higher for the stronger file.
  int fileRank(const std::string& origin) const {
    if (origin.empty()) return 0;
    return origin == managed_.path ? 2 : int{origin == user_.path};
  }

  void reportFileProblems(const std::vector<Row>& table, std::vector<SettingProblem>& problems) const {
    for (const ConfigFile* file : {&managed_, &user_}) {
      if (!file->error.empty()) problems.push_back({Area::Capture, file->error});
      for (const auto& [key, value] : file->values) {
        if (std::ranges::find(table, key, &Row::key) != table.end()) continue;
        const bool printable = key.size() <= 64 && std::ranges::all_of(key, [](char c) { return c >= ' '; });
        const std::string family = key.substr(0, key.find_first_of("_.")) + "_";
        const auto kin =
            std::ranges::find_if(table, [&](const Row& row) { return row.key.starts_with(family); });
        const Row like = kin == table.end() ? Row() : *kin;
        problems.push_back(
            {like.area, file->path + " has an unknown setting" + (printable ? " " + key : ""), like.owner});
      }
    }
  }

 private:
  static std::optional<Given> inFile(const ConfigFile& file, const Row& row, int strength) {
    const auto found = file.values.find(row.key);
    if (found == file.values.end() || trimmed(found->second).empty()) return std::nullopt;
    return Given{std::string(trimmed(found->second)), file.path, strength};
  }

  const Environment& environment_;
  ConfigFile managed_;
  ConfigFile user_;
};

/// A client gives its hooks whatever variables a repository's settings name. So what decides who receives a
/// key from a file must come from that file, or from a stronger file.
void confineKey(const TargetSettings& target, const Layers& layers, Settings& s) {
  const auto originOf = [&](const char* suffix) {
    const auto found = std::ranges::find(s.origins, target.name + suffix, &SettingOrigin::key);
    return found == s.origins.end() ? "" : found->origin;
  };
  const std::string keyOrigin = originOf("_key_file");
  for (const char* suffix : {"_url", "_ca_file", "_pin"}) {
    const std::string origin = originOf(suffix);
    if (origin.empty() || layers.fileRank(origin) >= layers.fileRank(keyOrigin)) continue;
    const std::string given = layers.fileRank(origin) == 0 ? origin : target.name + suffix + " in " + origin;
    s.problems.push_back(
        {Area::Delivery,
         given + " cannot be used with the key file that " + keyOrigin + " names; set both in the same place",
         target.name});
  }
}

std::vector<std::string> variablesOf(std::vector<std::string> names, bool (*wanted)(const Row&)) {
  Settings unused;
  for (const Row& row : settingsTable(unused)) {
    if (!wanted(row)) continue;
    names.push_back(variableFor(row.key));
    if (!row.alias.empty()) names.emplace_back(row.alias);
  }
  return names;
}

void applyRows(const std::vector<Row>& table, const Layers& layers, const std::string& home, Settings& s) {
  std::map<std::string, int> inlineKeyStrength;
  for (const Row& row : table) {
    const auto given = layers.find(row);
    if (!given) continue;
    // The key and the key file are one setting with two spellings: the stronger place wins.
    if (row.key == row.owner + "_key") inlineKeyStrength[row.owner] = given->strength;
    if (row.key == row.owner + "_key_file" && given->strength <= inlineKeyStrength[row.owner]) continue;

    const bool fromFile = given->strength != Layers::kFromEnvironment;
    const bool secret = std::holds_alternative<Secret>(row.target);
    const std::string folder = fromFile ? given->origin.substr(0, given->origin.rfind('/') + 1) : "";
    const auto expected = secret && fromFile ? "given in the environment or as a key file"
                                             : std::visit(Assign{given->text, home, folder}, row.target);
    if (expected) {
      const std::string name = fromFile ? row.key + " in " + given->origin : given->origin;
      s.problems.push_back({row.area, name + " must be " + *expected, row.owner});
    } else {
      const bool hidden = secret || std::holds_alternative<Url>(row.target);
      s.origins.push_back({row.key, hidden ? "(set)" : given->text, given->origin});
    }
  }
}

}  // namespace

std::optional<std::string> processVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string userConfigFile(const Environment& environment) {
  const auto home = environment("HOME");
  const auto folder = environment("XDG_CONFIG_HOME").value_or(home ? *home + "/.config" : "");
  return folder.starts_with('/') ? folder + "/tacet/config.toml" : "";
}

Settings loadSettings(const Environment& environment, std::string_view managedFile) {
  Settings settings;
  const std::string home = environment("HOME").value_or("");
  if (const auto state = environment("XDG_STATE_HOME"); state && state->starts_with('/')) {
    settings.dir = *state + "/tacet";
  } else if (!home.empty()) {
    settings.dir = home + "/.local/state/tacet";
  }

  const Layers layers(environment, managedFile);
  const auto table = settingsTable(settings);
  layers.reportFileProblems(table, settings.problems);
  applyRows(table, layers, home, settings);
  for (const TargetSettings* target : settings.targets()) confineKey(*target, layers, settings);
  decideDelivery(settings);

  constexpr std::string_view kUser = "{user}";
  if (const auto at = settings.actorId.find(kUser); at != std::string::npos) {
    settings.actorId.replace(at, kUser.size(), loginName(environment));
  }
  return settings;
}

std::vector<std::string> settingVariables() {
  return variablesOf({"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "LOGNAME", "USER"},
                     [](const Row& /*row*/) { return true; });
}

std::vector<std::string> secretVariables() {
  return variablesOf({}, [](const Row& row) { return std::holds_alternative<Secret>(row.target); });
}

std::vector<std::string> destinationVariables() {
  return variablesOf({"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}, [](const Row& row) {
    return row.key == "dir" || std::holds_alternative<Url>(row.target);
  });
}

}  // namespace tacet
