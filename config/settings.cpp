#include "config/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <variant>

#include "config/config_file.h"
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
  std::string_view key;    ///< In a file. The variable is TACET_ and the same in capitals.
  std::string_view alias;  ///< Another recorder's variable with the same meaning.
  std::variant<Text, Path, Flag, Number, Url, Secret, SecretFile> target;
  Area area = Area::Capture;
};

std::vector<Row> settingsTable(Settings& s) {
  TargetSettings& ingest = s.ingest;
  return {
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
      {"scan_timeout_ms", "", Number{&s.scanTimeoutMs, 20'000}},
      {"retention_min_days", "", Number{&s.retentionMinDays, 36'500}},
      {"background", "", Flag{&s.background}},
      {"content_access", "", Flag{&s.contentAccess}},
      {"claude_root", "", Path{&s.claudeRoot}},
      {"codex_root", "", Path{&s.codexRoot}},
      {"hermes_root", "", Path{&s.hermesRoot}},
      {"ingest_url", "VERITIO_INGEST_URL", Url{&ingest.url}, Area::Delivery},
      {"ingest_key", "VERITIO_INGEST_KEY", Secret{&ingest.key}, Area::Delivery},
      {"ingest_key_file", "VERITIO_INGEST_KEY_FILE", SecretFile{&ingest.key, 1}, Area::Delivery},
      {"ingest_ca_file", "", Path{&ingest.caFile}, Area::Delivery},
      {"ingest_allow_http", "", Flag{&ingest.allowHttp}, Area::Delivery},
      {"ingest_timeout_ms", "VERITIO_INGEST_TIMEOUT_MS", Number{&ingest.timeoutMs, 30'000}, Area::Delivery},
      {"spool_hard_batches", "VERITIO_SPOOL_HARD_BATCHES", Number{&ingest.hardBatches, 10'000},
       Area::Delivery},
      {"spool_hard_bytes", "VERITIO_SPOOL_HARD_BYTES", Number{&ingest.hardBytes, 10'000'000'000},
       Area::Delivery},
  };
}

std::string variableFor(std::string_view key) {
  std::string name = "TACET_";
  for (const char c : key) name += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

/// Stores one value, or returns what it should have been.
struct Assign {
  using Expected = std::optional<std::string>;
  const std::string& text;
  const std::string& home;

  std::string path() const { return text.starts_with("~/") && !home.empty() ? home + text.substr(1) : text; }

  Expected operator()(Text target) const {
    *target.value = text;
    return std::nullopt;
  }
  Expected operator()(Path target) const {
    *target.value = path();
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
  Layers(const Environment& environment, std::string_view managedFile, const std::string& home)
      : environment_(environment), managed_(readConfigFile(std::string(managedFile))) {
    const auto folder = environment("XDG_CONFIG_HOME").value_or(home.empty() ? "" : home + "/.config");
    if (folder.starts_with('/')) user_ = readConfigFile(folder + "/tacet/config.toml");
  }

  struct Given {
    std::string text;
    std::string origin;
    int strength;
  };
  static constexpr int kFromEnvironment = 2;

  std::optional<Given> find(const Row& row) const {
    if (auto given = inFile(managed_, row, kFromEnvironment + 1)) return given;
    for (const std::string& name : {variableFor(row.key), std::string(row.alias)}) {
      const std::string text(trimmed(name.empty() ? "" : environment_(name).value_or("")));
      if (!text.empty()) return Given{text, name, kFromEnvironment};
    }
    return inFile(user_, row, kFromEnvironment - 1);
  }

  void reportFileProblems(const std::vector<Row>& table, std::vector<SettingProblem>& problems) const {
    for (const ConfigFile* file : {&managed_, &user_}) {
      if (!file->error.empty()) problems.push_back({Area::Capture, file->error});
      for (const auto& [key, value] : file->values) {
        if (std::ranges::find(table, key, &Row::key) != table.end()) continue;
        const bool printable = key.size() <= 64 && std::ranges::all_of(key, [](char c) { return c >= ' '; });
        const bool delivery = key.starts_with("ingest") || key.starts_with("spool");
        problems.push_back({delivery ? Area::Delivery : Area::Capture,
                            file->path + " has an unknown setting" + (printable ? " " + key : "")});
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

void applyRows(const std::vector<Row>& table, const Layers& layers, const std::string& home, Settings& s) {
  int inlineKeyStrength = 0;
  for (const Row& row : table) {
    const auto given = layers.find(row);
    if (!given) continue;
    // The key and the key file are one setting with two spellings: the stronger place wins.
    if (row.key == "ingest_key") inlineKeyStrength = given->strength;
    if (row.key == "ingest_key_file" && given->strength <= inlineKeyStrength) continue;

    const bool fromFile = given->strength != Layers::kFromEnvironment;
    const bool secret = std::holds_alternative<Secret>(row.target);
    const auto expected = secret && fromFile ? "given in the environment or as a key file"
                                             : std::visit(Assign{given->text, home}, row.target);
    if (expected) {
      const std::string name = fromFile ? std::string(row.key) + " in " + given->origin : given->origin;
      s.problems.push_back({row.area, name + " must be " + *expected});
    } else {
      const bool hidden = secret || std::holds_alternative<Url>(row.target);
      s.origins.push_back({std::string(row.key), hidden ? "(set)" : given->text, given->origin});
    }
  }
}

std::optional<std::string> ingestProblem(const TargetSettings& ingest) {
  if (ingest.url.empty()) return "TACET_INGEST_KEY is set without TACET_INGEST_URL; set both or neither";
  if (ingest.key.empty()) return "TACET_INGEST_URL is set without TACET_INGEST_KEY; set both or neither";
  if (!std::ranges::all_of(ingest.key, [](char c) { return c > ' ' && c < 0x7f; })) {
    return "TACET_INGEST_KEY must be one word of printable ASCII";
  }
  const auto endpoint = inspectUrl(ingest.url);
  if (!endpoint->encrypted && !endpoint->loopback && !ingest.allowHttp) {
    return "TACET_INGEST_URL must use https, unless it is on loopback or TACET_INGEST_ALLOW_HTTP is true";
  }
  if (!ingest.caFile.empty() && ::access(ingest.caFile.c_str(), R_OK) != 0) {
    return "TACET_INGEST_CA_FILE must be a readable file";
  }
  return std::nullopt;
}

void decideDelivery(Settings& s) {
  s.ingest.configured = !s.ingest.url.empty() || !s.ingest.key.empty() || !s.problemOf(s.ingest).empty();
  if (!s.ingest.configured || !s.problemOf(s.ingest).empty()) return;
  const auto problem = ingestProblem(s.ingest);
  if (problem) s.problems.push_back({Area::Delivery, *problem});
  s.ingest.active = !problem;
}

}  // namespace

std::string Settings::problemOf(const TargetSettings& target) const {
  const auto found = std::ranges::find_if(problems, [&target](const SettingProblem& problem) {
    return problem.area == Area::Delivery && (problem.target.empty() || problem.target == target.name);
  });
  return found == problems.end() ? "" : found->message;
}

std::vector<const TargetSettings*> Settings::configuredTargets() const {
  std::vector<const TargetSettings*> configured = targets();
  std::erase_if(configured, [](const TargetSettings* target) { return !target->configured; });
  return configured;
}

std::vector<const TargetSettings*> Settings::activeTargets() const {
  std::vector<const TargetSettings*> active = targets();
  std::erase_if(active, [](const TargetSettings* target) { return !target->active; });
  return active;
}

std::optional<std::string> processVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Settings loadSettings(const Environment& environment, std::string_view managedFile) {
  Settings settings;
  const std::string home = environment("HOME").value_or("");
  if (const auto state = environment("XDG_STATE_HOME"); state && state->starts_with('/')) {
    settings.dir = *state + "/tacet";
  } else if (!home.empty()) {
    settings.dir = home + "/.local/state/tacet";
  }

  const Layers layers(environment, managedFile, home);
  const auto table = settingsTable(settings);
  layers.reportFileProblems(table, settings.problems);
  applyRows(table, layers, home, settings);
  decideDelivery(settings);

  constexpr std::string_view kUser = "{user}";
  if (const auto at = settings.actorId.find(kUser); at != std::string::npos) {
    settings.actorId.replace(at, kUser.size(), loginName(environment));
  }
  return settings;
}

std::vector<std::string> settingVariables() {
  std::vector<std::string> names{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "LOGNAME", "USER"};
  Settings unused;
  for (const Row& row : settingsTable(unused)) {
    names.push_back(variableFor(row.key));
    if (!row.alias.empty()) names.emplace_back(row.alias);
  }
  return names;
}

}  // namespace tacet
