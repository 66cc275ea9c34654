#pragma once

#include "ops/ui/pages.h"

namespace tacet {

/// Usual periods, and a box for each of the options that the page heeds. It says which of the address's
/// filters the page does not heed.
Html filterForm(const PageRequest& request, const PageAddress& here, const std::vector<Option>& options);

}  // namespace tacet
