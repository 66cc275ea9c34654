#include "ops/cli/command.h"

#include "config/text.h"
#include "hook/worker.h"
#include "ops/cli/terminal.h"
#include "ops/text/moment.h"
#include "store/error.h"
#include "store/store.h"

namespace tacet {
namespace {

template <class Parse>
auto typed(const Invocation& call, std::string_view name, const Parse& parse, const std::string& expected) {
  const auto text = call.value(name);
  auto value = text ? parse(trimmed(*text)) : std::nullopt;
  if (text && !value) throw Error(std::string(name) + " must be " + expected, Error::Kind::Usage);
  return value;
}

}  // namespace

std::optional<std::string> Invocation::value(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Invocation::values(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::int64_t> Invocation::number(std::string_view name, std::int64_t least,
                                               std::int64_t most) const {
  const auto inRange = [=](std::string_view text) {
    const auto number = parseInteger(text);
    return number >= least && number <= most ? number : std::nullopt;
  };
  return typed(*this, name, inRange,
               "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

std::optional<Reason> Invocation::reason(std::string_view name) const {
  return typed(*this, name, Reason::parse, "one line of UTF-8 text, of 1 to 200 bytes");
}

std::optional<Timestamp> Invocation::moment(std::string_view name) const {
  const auto parse = [](std::string_view text) { return parseMoment(text, Timestamp::now()); };
  return typed(*this, name, parse,
               "a date such as 2026-12-25, a time such as 2026-12-25T16:46:05Z, or an age such as 30d");
}

const Store& Invocation::store() const {
  if (!store_) store_ = std::make_shared<Store>(has("--worker") ? settings_ : settings());
  return *store_;
}

void Invocation::deliver() const {
  if (!store_) return;
  for (const std::string& warning : deliverAppended(*store_, Origin::Operator).warnings) printError(warning);
}

const Settings& Invocation::settings() const {
  for (const SettingProblem& problem : settings_.problems) {
    if (problem.area == SettingProblem::Area::Capture) throw Error(problem.message, Error::Kind::Usage);
  }
  return settings_;
}

Option jsonOption() {
  return {"--json", Option::Takes::Nothing, "Print JSON"};
}

}  // namespace tacet
