#include "ops/ui/view/charts.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "ops/query/usage.h"

namespace tacet {
namespace {

constexpr std::size_t kTicks = 4;
/// Fewer columns than this leave room at the right, so that one alone does not fill the chart.
constexpr std::size_t kLeastSlots = 12;

Html percent(double share) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2f%%", share * 100);
  return text.data();
}

std::string centsText(Count cents) {
  return dollars(cents * 10'000);
}

double shareOf(Count part, double whole) {
  return static_cast<double>(part) / whole;
}

/// A round number from `most` up, whose half is whole.
double ceilingOver(double most) {
  if (most <= 10) return std::max(2.0, 2 * std::ceil(most / 2));
  const double decade = std::pow(10, std::floor(std::log10(most)));
  for (const double step : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (most <= step * decade) return step * decade;
  }
  return 10 * decade;
}

Html drawColumn(const std::vector<ChartSeries>& series, const ChartColumn& column, double left, double width,
                double top, ChartUnit unit) {
  std::vector<Html> tooltip{column.title};
  Html bars;
  double reached = 1;
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    tooltip.push_back(
        {"{}: {}",
         {series[i].name, unit == ChartUnit::Cents ? centsText(column.values[i]) : Html(column.values[i])}});
    if (column.values[i] <= 0) continue;
    const double height = std::max(shareOf(column.values[i], top), 0.004);
    reached -= height;
    bars += {R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"/>)",
             {series[i].colour, percent(left + width * 0.12), percent(reached), percent(width * 0.76),
              percent(height)}};
  }
  if (column.marked)
    bars += {R"(<line class="mark" x1="{}" x2="{}" y2="100%"/>)", {percent(left), percent(left)}};
  return {R"(<g><title>{}</title><rect class="slot" x="{}" width="{}" height="100%"/>{}</g>)",
          {dotted(tooltip), percent(left), percent(width), bars}};
}

}  // namespace

Html columnChart(std::string_view label, const std::vector<ChartSeries>& series,
                 const std::vector<ChartColumn>& data, ChartUnit unit) {
  double most = 0;
  for (const ChartColumn& column : data) {
    double sum = 0;
    for (const Count value : column.values) sum += static_cast<double>(value);
    most = std::max(most, sum);
  }
  const double top = ceilingOver(most);
  Html drawing;
  for (const double height : {0.0, 0.5, 1.0}) {
    const Html y = percent(1 - height);
    const Count level = std::llround(top * height);
    drawing += {R"(<line x2="100%" y1="{}" y2="{}"/><text x="-8" y="{}" dy="4" text-anchor="end">{}</text>)",
                {y, y, y,
                 unit == ChartUnit::Things ? compact(level)
                 : level % 100 == 0        ? "$" + compact(level / 100)
                                           : centsText(level)}};
  }
  const std::size_t slots = std::max(data.size(), kLeastSlots);
  const std::size_t tickEvery = (slots + kTicks - 1) / kTicks;
  const double width = 1 / static_cast<double>(slots);
  for (std::size_t i = 0; i < data.size(); ++i) {
    const double left = width * static_cast<double>(i);
    drawing += drawColumn(series, data[i], left, width, top, unit);
    // A label at the very right would stick out.
    if (i % tickEvery != tickEvery / 3 || left + width / 2 > 0.9) continue;
    drawing += {R"(<text x="{}" y="100%" dy="18" text-anchor="middle">{}</text>)",
                {percent(left + width / 2), data[i].tick}};
  }
  return {R"(<div class="chart"><svg role="img" aria-label="{}">{}</svg></div>)", {label, drawing}};
}

Html chartLegend(const std::vector<ChartSeries>& series) {
  Html items;
  for (const auto& [name, colour] : series) items += {R"(<li><i class="{}"></i>{}</li>)", {colour, name}};
  return {R"(<ul class="legend">{}</ul>)", {items}};
}

Html shareBar(Count value, Count bad, Count most) {
  const auto whole = static_cast<double>(std::max<Count>(most, 1));
  const Html good = percent(shareOf(value - bad, whole));
  return {
      R"(<svg class="bar" aria-hidden="true"><rect class="first" width="{}" height="100%"/><rect class="error" x="{}" width="{}" height="100%"/></svg>)",
      {good, good, percent(shareOf(bad, whole))}};
}

Html spanBar(Count offset, Count length, Count whole, std::string_view colour) {
  constexpr double kLeastWidth = 0.015;
  const auto all = static_cast<double>(std::max<Count>(whole, 1));
  const double left = std::clamp(shareOf(offset, all), 0.0, 1 - kLeastWidth);
  return {
      R"(<svg class="bar span" aria-hidden="true"><rect class="{}" x="{}" width="{}" height="100%"/></svg>)",
      {colour, percent(left), percent(std::max(shareOf(length, all), kLeastWidth))}};
}

}  // namespace tacet
