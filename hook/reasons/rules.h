#pragma once

// The tables that give a call its reasons and a command its risk. docs/reference/reasons.md is made from
// them, and explains how a row is written.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hook/shell_risk.h"

namespace tacet {

/// Names with a space between them. The mask is worked out when compiling, and lets a search pass over nearly
/// every row without reading its names.
class ProgramNames {
 public:
  constexpr ProgramNames(const char* names) : names_(names) {
    for (std::size_t start = 0; start < names_.size();) {
      const std::size_t end = std::min(names_.find(' ', start), names_.size());
      mask_ |= maskOf(names_.substr(start, end - start));
      start = end + 1;
    }
  }

  static constexpr std::uint64_t maskOf(std::string_view name) {
    std::uint64_t hash = 0;
    for (const char c : name) hash = (hash + static_cast<unsigned char>(c)) * 0x9E3779B97F4A7C15;
    return std::uint64_t{1} << (hash >> 58) | std::uint64_t{1} << (hash >> 52 & 63);
  }

  constexpr bool mayHave(std::uint64_t mask) const { return (mask_ & mask) == mask; }
  constexpr std::string_view text() const { return names_; }

 private:
  std::string_view names_;
  std::uint64_t mask_ = 0;
};

/// Applies to a command that has one of its programs, one of its subcommands, one of the signs in `with` and
/// none of those in `unless`. A member that is empty asks for nothing.
struct CommandRule {
  std::optional<CallReason> reason;
  ProgramNames programs;
  std::string_view subcommands = {};
  std::string_view with = {};
  std::string_view unless = {};
  std::optional<Risk> statedRisk = {};

  constexpr std::optional<Risk> risk() const {
    if (statedRisk) return statedRisk;
    if (reason == CallReason::DataDestroyed || reason == CallReason::WorkDiscarded) return Risk::Destructive;
    return reason == CallReason::PrivilegeRaised ? std::optional(Risk::Permission) : std::nullopt;
  }
};

/// For a row that gives only a risk.
inline constexpr std::optional<CallReason> kNoReason;

extern const std::span<const CommandRule> kGitRules;
extern const std::span<const CommandRule> kPackageRules;
extern const std::span<const CommandRule> kNetworkRules;
extern const std::span<const CommandRule> kInfrastructureRules;
extern const std::span<const CommandRule> kDataRules;
extern const std::span<const CommandRule> kSecretRules;
extern const std::span<const CommandRule> kSystemRules;

inline auto commandRuleFamilies() {
  return std::array{kGitRules,  kPackageRules, kNetworkRules, kInfrastructureRules,
                    kDataRules, kSecretRules,  kSystemRules};
}

/// Applies to a variable that is exported, or set for a command.
struct VariableRule {
  CallReason reason;
  std::string_view assignments;    ///< `NAME=VALUE`, each a pattern.
  std::string_view programs = {};  ///< If given, only where it is set for one of these.
};
extern const std::span<const VariableRule> kVariableRules;

/// Which of a command's arguments are files, and what it does with them.
struct FileRule {
  PathUse use;
  ProgramNames programs;
  /// Operands: `all`, `first`, `rest`, `last`, `sources` (all but the last) or `within` (what the first
  /// holds). An option's value: `-o`, or `-d@` for the part after an `@`. A named operand: `of=`.
  std::string_view files;
  std::string_view subcommands = {};
  std::string_view with = {};
  std::string_view unless = {};
};
extern const std::span<const FileRule> kFileRules;

/// Applies to a file, whether a command or a file tool uses it. Removing a file counts as writing it too.
struct PathRule {
  CallReason reason;
  PathUse use;
  std::string_view paths;
  std::string_view except = {};
};
extern const std::span<const PathRule> kPathRules;

/// Outside the project, but nobody's work.
extern const std::string_view kScratchFolders;

}  // namespace tacet
