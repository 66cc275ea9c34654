#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

inline constexpr std::string_view kDefaultActorId = "local_developer";
inline constexpr std::string_view kManagedConfigFile = "/etc/tacet/config.toml";

/// Where a setting's value came from. Only settings that were given are listed.
struct SettingOrigin {
  std::string key;     ///< Its name in a config file.
  std::string value;   ///< Safe to print: a secret or a URL is shown as "(set)".
  std::string origin;  ///< The variable's name or the file's path.
};

/// A setting that was ignored. The message names it and what is expected, and never quotes its value.
struct SettingProblem {
  enum class Area : std::uint8_t { Capture, Delivery };
  Area area;
  std::string message;
  std::string target;  ///< Whose delivery it turns off. Empty: every target's.
};

/// The table of delivery targets. A row is a name, and the settings that the target takes beside those that
/// all do. It makes a member of `Settings`, and calls for `spool/send/targets/NAME.cpp`, which has the rest.
/// It is a macro because the hook needs the names, and must not link the code that sends.
#define TACET_TARGETS(ROW) TACET_FIRST_TARGETS(ROW) TACET_LATER_TARGETS(ROW)
/// Programs rely on the order of the members of `Settings`, so these rows are closed and the others go last.
#define TACET_FIRST_TARGETS(ROW)     \
  ROW(ingest, "")                    \
  ROW(clickhouse, "_user", "_table") \
  ROW(loki, "_user", "_org_id")      \
  ROW(otlp, "_user")
#define TACET_LATER_TARGETS(ROW) ROW(webhook, "")

inline constexpr std::string_view kIngestTarget = "ingest";

/// One place that evidence is delivered to.
struct TargetSettings {
  std::string name;
  std::string url;
  std::string key;
  std::string user;
  std::string organization;  ///< Loki's own tenant.
  std::string table = "tacet.records";
  std::string caFile;
  bool allowHttp = false;
  std::int64_t timeoutMs = 10'000;
  std::int64_t hardBatches = 250;
  std::int64_t hardBytes = 50'000'000;
  bool configured = false;  ///< One of its settings is given, rightly or not.
  bool active = false;      ///< It has an endpoint, and no setting of its own is wrong.
  /// `sha256//BASE64` of the server's public key, or several with `;` between. It takes the authorities'
  /// place.
  std::string pin;

  /// Whether a server passes its machines' records on to it. An ingest endpoint takes one store for each key.
  bool takesMachines() const { return name != kIngestTarget && !takesOnlyAlerts(); }
  /// It gets a server's alerts, and no evidence.
  bool takesOnlyAlerts() const { return name == "webhook"; }
};

struct Settings {
  std::string dir;  ///< Empty only if neither it nor a home folder is known.
  std::string tenantId = "local";
  std::string actorId{kDefaultActorId};
  std::string agentActorId;  ///< Empty: by runtime.
  std::string environment = "development";
  std::string workspaceId;
  std::string activityEpisodeId;
  std::string sharedLinkKey;  ///< The secret in `link_key_file`. Empty: the store's own key.
  std::string traceDir;       ///< Empty: `runs` in the store. Relative: under the project.
  std::string traceName = "claude-code-session";
  std::int64_t scanTimeoutMs = 5000;
  std::int64_t retentionMinDays = 0;  ///< `prune` spares whatever is younger.
  bool background = true;
  bool contentAccess = true;
  // Where each client keeps its transcripts. Empty: the client's own folder or variable.
  std::string claudeRoot;
  std::string codexRoot;
  std::string hermesRoot;

#define TACET_MEMBER(name, ...) TargetSettings name{#name};
  TACET_FIRST_TARGETS(TACET_MEMBER)
  std::string witnessKey;
  std::string witnessUrl;  ///< Empty: the ingest server.

  std::vector<SettingOrigin> origins;
  std::vector<SettingProblem> problems;
  std::string policyFile;  ///< Empty: the default policy.
  TACET_LATER_TARGETS(TACET_MEMBER)
#undef TACET_MEMBER
  std::string pricesFile;       ///< Empty: no cost is estimated.
  TargetSettings read{"read"};  ///< For questions with `--server`, which gives the address. It is no target.
  bool lineEvidence = false;

  std::vector<const TargetSettings*> targets() const;
  std::vector<const TargetSettings*> configuredTargets() const;
  std::vector<const TargetSettings*> activeTargets() const;
  /// Why a target that is configured is not active. Empty if nothing is wrong with it.
  std::string problemOf(const TargetSettings& target) const;
};

/// Looks a variable up. An empty variable counts as unset.
using Environment = std::function<std::optional<std::string>(const std::string& name)>;
std::optional<std::string> processVariable(const std::string& name);

/// Empty if no home folder is known.
std::string userConfigFile(const Environment& environment = processVariable);

/// Strongest first: the managed file, the environment, the user's file, the default. Never throws: a value
/// that cannot be used is reported in `problems` and left at its default, so that capture goes on.
Settings loadSettings(const Environment& environment = processVariable,
                      std::string_view managedFile = kManagedConfigFile);

/// Every variable that `loadSettings` reads.
std::vector<std::string> settingVariables();
/// Those that hold a secret itself, rather than the path of one.
std::vector<std::string> secretVariables();
/// Those that can change which store or server the evidence goes to.
std::vector<std::string> destinationVariables();

}  // namespace tacet
