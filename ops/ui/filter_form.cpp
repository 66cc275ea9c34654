#include "ops/ui/filter_form.h"

#include <string>
#include <vector>

#include "config/joining.h"
#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/ui/view/parts.h"

namespace tacet {
namespace {

std::string_view labelOfFilter(const std::string& name) {
  if (name == "actor") return "person";
  if (name == "runtime") return "client";
  return name == "mcp-server" ? "MCP server" : std::string_view(name);
}

/// What to offer in a box. Any text may still be typed.
std::vector<std::string_view> suggestionsFor(const std::string& name) {
  const auto all = [](const auto& names) {
    return std::vector<std::string_view>(names.begin(), names.end());
  };
  if (name == "runtime") return all(kNames<Runtime>);
  if (name == "status") return all(kNames<CallStatus>);
  if (name == "risk") return all(kNames<Risk>);
  if (name == "reason") return all(kNames<CallReason>);
  return name == "mode" ? all(kNames<PermissionMode>) : std::vector<std::string_view>();
}

bool isOffered(const PageRequest& request, const std::string& name) {
  if (name == "team") return !request.people.roster().rows().empty();
  if (name == "tenant") return Layout(request.settings.dir).isServers();
  return name != "project" || currentScope() == nullptr;
}

Html filterBox(const Option& option, std::string_view value) {
  const std::string name = option.name.substr(2);
  Html choices;
  for (const std::string_view choice : suggestionsFor(name)) choices += {R"(<option value="{}">)", {choice}};
  return {
      R"(<label title="{}"><span class="sentence">{}</span><input name="{}" value="{}" placeholder="{}" list="{}-list"></label><datalist id="{}-list">{}</datalist>)",
      {option.help, labelOfFilter(name), name, value,
       name == "since" || name == "until" ? "2026-10-01, or 7d"
       : name == "project"                ? "A folder"
                                          : "",
       name, name, choices}};
}

Html periodTabs(const PageRequest& request, const PageAddress& here, const char* unset) {
  const auto period = [&](const char* label, std::string_view age) {
    return Tab{label, here.with("since", age).with("until", "").text(),
               request.web.argument("since") == age && request.web.argument("until").empty()};
  };
  return tabs(
      {period("24 hours", "24h"), period("7 days", "7d"), period("30 days", "30d"), period(unset, "")});
}

}  // namespace

std::vector<std::string> unheededIn(const WebRequest& request, const std::set<std::string>& heeded) {
  std::vector<std::string> names;
  for (const auto& [name, value] : request.query) {
    if (name != "token" && !trimmed(value).empty() && !heeded.contains(name)) names.push_back(name);
  }
  return names;
}

Html unheededNote(const std::vector<std::string>& names) {
  if (names.empty()) return {};
  return {R"(<bdi class="faint">This page is not narrowed by {}.</bdi>)",
          {joined(names, ", ", labelOfFilter)}};
}

Html filterForm(const PageRequest& request, const PageAddress& here, const std::vector<Option>& options) {
  PageAddress rest = here;
  Html boxes;
  std::vector<Html> inForce;
  std::set<std::string> heeded{"page"};
  for (const Option& option : options) {
    const std::string name = option.name.substr(2);
    const std::string_view value = trimmed(request.web.argument(name));
    if (!value.empty() || isOffered(request, name)) boxes += filterBox(option, value);
    if (!value.empty()) {
      inForce.push_back(
          {R"(<a class="badge" href="{}" title="Take this filter away">{}: <bdi>{}</bdi> ×</a>)",
           {here.with(name, "").text(), labelOfFilter(name), breakable(value)}});
    }
    rest = rest.with(name, "");
    heeded.insert(name);
  }
  const PageAddress filters("", request.web);
  for (const auto& [name, value] : rest.arguments()) {
    if (!filters.arguments().contains(name)) heeded.insert(name);
  }
  return {
      R"(<div class="filters">{}{}{}<details><summary>Filters</summary><form action="{}">{}{}<button>Apply</button></form></details></div>)",
      {periodTabs(request, here, here.route() == "fleet" ? "Default" : "All"), stacked(inForce),
       unheededNote(unheededIn(request.web, heeded)), here.route(), rest.hiddenFields(), boxes}};
}

}  // namespace tacet
