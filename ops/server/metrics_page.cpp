#include "ops/server/metrics_page.h"

namespace tacet {

void MetricsPage::add(const std::string& name, const std::string& help, const char* type, Count value) {
  add(name, help, type, Series{});
  text_ += "tacet_" + name + " " + std::to_string(value) + "\n";
}

void MetricsPage::add(const std::string& name, const std::string& help, const char* type,
                      const Series& series) {
  text_ += "# HELP tacet_" + name + " " + help + "\n# TYPE tacet_" + name + " " + type + "\n";
  for (const auto& [word, value] : series.values)
    text_ += "tacet_" + name + "{" + series.label + "=\"" + word + "\"} " + std::to_string(value) + "\n";
}

}  // namespace tacet
