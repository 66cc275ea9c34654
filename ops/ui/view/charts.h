#pragma once

// Charts as inline SVG, placed in percentages: they fit any width and print, with no script or inline style.

#include "ops/ui/view/parts.h"

namespace tacet {

struct ChartSeries {
  std::string_view name;
  std::string_view colour;  ///< A class of the style sheet.
};

struct ChartColumn {
  std::string tick;           ///< Under it, where there is room.
  std::string title;          ///< In its tooltip.
  std::vector<Count> values;  ///< One for each series, from the bottom. None if nothing was measured.
  bool marked = false;        ///< A line is drawn before it.
};

enum class ChartUnit : std::uint8_t { Things, Cents };

/// `label` says what it shows to those who cannot see it.
Html columnChart(std::string_view label, const std::vector<ChartSeries>& series,
                 const std::vector<ChartColumn>& data, ChartUnit unit = ChartUnit::Things);
Html chartLegend(const std::vector<ChartSeries>& series);

/// A bar for a table's cell: `value` out of `most`, of which `bad` are errors.
Html shareBar(Count value, Count bad, Count most);
/// A bar for a table's cell: a stretch that starts `offset` into `whole`.
Html spanBar(Count offset, Count length, Count whole, std::string_view colour);

}  // namespace tacet
