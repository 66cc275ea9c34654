#pragma once

// The dashboard's pages. Addresses in them are relative to a base that carries the token.

#include "ops/ui/page_address.h"
#include "ops/ui/store_checker.h"
#include "ops/ui/view/sections.h"

namespace tacet {

struct PageRequest {
  const Settings& settings;
  const WebRequest& web;
  Index& index;
  LocalNames& names;
  const People& people;
  StoreFigures& figures;
  StoreChecker& checker;

  /// As a command reads its options.
  Filter filter() const;
  /// With links that keep the filters.
  Medium screen() const { return Medium::screen(PageAddress("", web).tail()); }
};

/// Runs a look-up of what the address names. If that finds nothing, the address is what is wrong.
template <class LookUp>
auto namedByAddress(const LookUp& lookUp) {
  try {
    return lookUp();
  } catch (const Error& error) {
    if (error.failure() != Error::Failure::Other) throw;
    throw usageError(error.what());
  }
}

struct WebPage {
  std::string title;
  std::string_view section;  ///< The address of the tab that it is under.
  Html content;
  std::string source;  ///< Where an open page asks for its updates, if not at its own address.
};

// These throw a usage error for an address that makes no sense.
WebPage overviewPage(const PageRequest& request);
WebPage sessionsPage(const PageRequest& request);
WebPage sessionPage(const PageRequest& request);
WebPage actsPage(const PageRequest& request);
WebPage findingsPage(const PageRequest& request);
WebPage fleetPage(const PageRequest& request);
WebPage verdictPage(const PageRequest& request);
WebPage spoolPage(const PageRequest& request);

struct PageFrame {
  const WebRequest& request;
  std::string base;
  bool onServer = false;
};
/// `revision` names the state of the store that it shows.
Html documentOf(const WebPage& page, const PageFrame& frame, std::string_view revision);
/// For a browser without the token, which can fetch no style sheet either.
Html lockedDocument();

}  // namespace tacet
