#pragma once

#include <map>
#include <string>

#include "store/session_records.h"

namespace tacet {

/// Prometheus's text format. Each name gets the prefix `tacet_`.
class MetricsPage {
 public:
  /// By the value of one label. Those are tacet's own words, and need no escaping.
  struct Series {
    std::string label;
    std::map<std::string, Count> values;
  };

  void counter(const std::string& name, const std::string& help, const auto& value) {
    add(name, help, "counter", value);
  }
  void gauge(const std::string& name, const std::string& help, const auto& value) {
    add(name, help, "gauge", value);
  }
  const std::string& text() const { return text_; }

 private:
  void add(const std::string& name, const std::string& help, const char* type, Count value);
  void add(const std::string& name, const std::string& help, const char* type, const Series& series);

  std::string text_;
};

}  // namespace tacet
