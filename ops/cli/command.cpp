#include "ops/cli/command.h"

#include "store/error.h"

namespace tacet {

std::optional<std::string> Invocation::value(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Invocation::values(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::vector<std::string>() : found->second;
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
