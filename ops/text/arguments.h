#pragma once

// Named values as a person or a model gave them, read into types. Commands and MCP tools check and spell them
// alike.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/joining.h"
#include "config/text.h"
#include "ops/text/errors.h"
#include "store/enum_names.h"
#include "store/timestamp.h"
#include "store/values.h"

namespace tacet {

class TimeZone;

struct Option {
  enum class Takes : std::uint8_t { Nothing, Value, RequiredValue, Values, RequiredValues };

  std::string name;  ///< `--json`, `-o,--output`, or `SESSION` for a positional argument.
  Takes takes;
  std::string help;
  std::string placeholder;  ///< For its value, in the help.
};

/// From `since` up to, but not including, `until`. An end that is not set is open.
struct Period {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
};

class Arguments {
 public:
  using Given = std::map<std::string, std::vector<std::string>, std::less<>>;

  explicit Arguments(Given given) : given_(std::move(given)) {}

  /// By the last name in `Option::name`.
  bool has(std::string_view name) const { return given_.contains(name); }
  std::optional<std::string> value(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;
  const Given& all() const { return given_; }
  Arguments without(const std::string& name) const {
    Given rest = given_;
    rest.erase(name);
    return Arguments(std::move(rest));
  }

  // Typed values. Nothing if the option was not given, and a usage error that names it if it is wrong.
  std::optional<std::int64_t> number(std::string_view name, std::int64_t least, std::int64_t most) const;
  std::optional<Reason> reason(std::string_view name) const;
  /// See `parseMoment`.
  std::optional<Timestamp> moment(std::string_view name) const;
  /// From `--since` and `--until`, where a date alone includes its whole day. It must not be empty. A time
  /// without an offset is in `zone`, or else in UTC.
  Period period(const TimeZone* zone = nullptr) const;

  template <NamedEnum E>
  std::optional<E> choice(const std::string& name) const {
    const auto text = value(name);
    const auto chosen = text ? enumNamed<E>(lowercased(trimmed(*text))) : std::nullopt;
    if (text && !chosen) throw usageError(name + " must be one of: " + joined(kNames<E>));
    return chosen;
  }

 private:
  Given given_;
};

}  // namespace tacet
