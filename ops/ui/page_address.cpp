#include "ops/ui/page_address.h"

#include <algorithm>
#include <utility>

#include "config/text.h"
#include "ops/query/filter.h"
#include "ops/ui/view/parts.h"

namespace tacet {

Arguments argumentsOf(const WebRequest& request, const std::vector<Option>& options) {
  return argumentsNamed(options,
                        [&request](const std::string& name) { return std::string(request.argument(name)); });
}

PageAddress::PageAddress(std::string route, const WebRequest& request) : route_(std::move(route)) {
  const Arguments given = argumentsOf(request, filterOptions(FilterScope::Events));
  for (const auto& [option, values] : given.all()) arguments_[option.substr(2)] = trimmed(values.front());
}

PageAddress PageAddress::with(const std::string& name, std::string_view value) const {
  PageAddress other = *this;
  other.arguments_[name] = value;
  if (value.empty()) other.arguments_.erase(name);
  return other;
}

PageAddress PageAddress::keeping(const WebRequest& request, std::initializer_list<const char*> names) const {
  PageAddress other = *this;
  for (const char* name : names) other = other.with(name, trimmed(request.argument(name)));
  return other;
}

std::string PageAddress::text() const {
  return arguments_.empty() ? route_ : route_ + "?" + tail().substr(1);
}

std::string PageAddress::tail() const {
  std::string text;
  for (const auto& [name, value] : arguments_) text += "&" + urlEncoded(name) + "=" + urlEncoded(value);
  return text;
}

Html PageAddress::hiddenFields() const {
  Html fields;
  for (const auto& [name, value] : arguments_)
    fields += {R"(<input type="hidden" name="{}" value="{}">)", {name, value}};
  return fields;
}

Paging::Paging(const WebRequest& request, std::size_t items, std::size_t perPage)
    : Paging(parseInteger(request.argument("page")).value_or(1), items, perPage) {}

Paging::Paging(std::int64_t wanted, std::size_t items, std::size_t perPage)
    : pages(std::max<std::size_t>(1, (items + perPage - 1) / perPage)),
      page(std::clamp<Count>(wanted, 1, static_cast<Count>(pages))),
      skipped((page - 1) * perPage),
      count(std::min(perPage, items - skipped)) {}

Html Paging::links(const PageAddress& address, const char* back, const char* on) const {
  if (pages == 1) return {};
  const auto to = [&address](std::size_t other, const char* label) {
    return link(address.with("page", std::to_string(other)).text(), label);
  };
  return dotted({page > 1 ? to(page - 1, back) : Html(),
                 "page " + std::to_string(page) + " of " + std::to_string(pages),
                 page < pages ? to(page + 1, on) : Html()});
}

}  // namespace tacet
