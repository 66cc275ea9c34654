#pragma once

// A page's address holds all that the reader chose, under the names of the commands' options.

#include <map>

#include "ops/http/server.h"
#include "ops/text/arguments.h"
#include "ops/ui/view/html.h"

namespace tacet {

class PageAddress {
 public:
  /// `route` is relative. Of the request's arguments it keeps the filters, which go from page to page.
  PageAddress(std::string route, const WebRequest& request);

  /// An empty value takes the argument away.
  PageAddress with(const std::string& name, std::string_view value) const;
  /// With those of the request's arguments too.
  PageAddress keeping(const WebRequest& request, std::initializer_list<const char*> names) const;

  const std::string& route() const { return route_; }
  const std::map<std::string, std::string>& arguments() const { return arguments_; }
  std::string text() const;
  /// Its arguments, each after an ampersand.
  std::string tail() const;
  /// Its arguments, for a form that keeps them.
  Html hiddenFields() const;

 private:
  std::string route_;
  std::map<std::string, std::string> arguments_;
};

/// Those of the options that the request gives.
Arguments argumentsOf(const WebRequest& request, const std::vector<Option>& options);

/// The part of a long list that `page` in the address asks for.
struct Paging {
  Paging(const WebRequest& request, std::size_t items, std::size_t perPage);
  /// From 1. One that does not exist gives the nearest.
  Paging(std::int64_t wanted, std::size_t items, std::size_t perPage);
  /// Empty if all fits on one page.
  Html links(const PageAddress& address, const char* back = "Previous", const char* on = "Next") const;

  std::size_t pages;
  std::size_t page;
  std::size_t skipped;
  std::size_t count;
};

}  // namespace tacet
