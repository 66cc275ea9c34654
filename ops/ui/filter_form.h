#pragma once

#include <set>

#include "ops/ui/pages.h"

namespace tacet {

/// Usual periods, and a box for each of the options that the page heeds. It says which of the address's
/// filters the page does not heed.
Html filterForm(const PageRequest& request, const PageAddress& here, const std::vector<Option>& options);

/// The names in the address, filters or not, that are none of `heeded`.
std::vector<std::string> unheededIn(const WebRequest& request, const std::set<std::string>& heeded);
/// Empty if there are none.
Html unheededNote(const std::vector<std::string>& names);

}  // namespace tacet
