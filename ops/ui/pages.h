#pragma once

// The dashboard's pages. Addresses in them are relative to a base that carries the token.

#include "ops/http/server.h"
#include "ops/ui/view/sections.h"

namespace tacet {

struct PageRequest {
  const Settings& settings;
  const WebRequest& web;
  Index& index;
  LocalNames& names;
  const People& people;
};

struct WebPage {
  std::string title;
  std::string_view section;  ///< The address of the tab that it is under.
  Html content;
};

// These throw a usage error for an address that makes no sense.
WebPage overviewPage(const PageRequest& request);
WebPage sessionsPage(const PageRequest& request);
WebPage sessionPage(const PageRequest& request);
WebPage findingsPage(const PageRequest& request);
WebPage verdictPage(const PageRequest& request);
WebPage spoolPage(const PageRequest& request);

/// `revision` names the state of the store that it shows.
Html documentOf(const WebPage& page, std::string_view base, std::string_view revision);

/// The part of a long list that `page` in the address asks for, counted from the newest end.
struct Paging {
  Paging(const WebRequest& request, std::size_t items, std::size_t perPage);
  /// Empty if all fits on one page. `address` has a query string.
  Html links(const std::string& address) const;

  std::size_t pages;
  std::size_t page;  ///< From 1.
  std::size_t skipped;
  std::size_t count;
};

}  // namespace tacet
