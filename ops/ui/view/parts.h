#pragma once

// The small pieces that pages are made of. assets/style.css gives them their looks.

#include <map>
#include <optional>
#include <vector>

#include "ops/ui/view/html.h"
#include "store/session_records.h"

namespace tacet {

Html badge(const Html& text, Tone tone = Tone::Plain);
Html badge(CallStatus status);
Html badge(Risk risk);
Html faint(const Html& text);
Html code(const Html& text);
Html link(std::string_view address, const Html& text);
/// Words with whatever is between backticks set as code.
Html prose(std::string_view text);
Html paragraph(const Html& text);
/// A paragraph that stands out.
Html callout(const Html& text, Tone tone);
/// What stands in the place of an empty table or chart.
Html nothing(std::string_view text);
/// Those that are not empty, with a dot between them.
Html dotted(const std::vector<Html>& parts);

/// A long word may break anywhere, so that it pushes no column off the paper.
Html breakable(std::string_view word);
/// A digest is abbreviated, and whole in its tooltip.
Html shown(const Identifier& name);
Html shown(Timestamp time);
Html shown(const Reason& reason);
/// `n/a` if it is not known.
template <class T>
Html shown(const std::optional<T>& maybe) {
  return maybe ? shown(*maybe) : faint("n/a");
}
/// `1,234 calls`
Html amount(Count count, std::string_view noun, std::string_view plural = {});
/// A count of things that should not be, which stands out unless it is zero.
Html alarming(Count count, Tone tone = Tone::Bad);
/// `950`, `12.3k`, `4M`
std::string compact(Count number);
std::string percentage(std::optional<double> share);

Html card(std::string_view title, const Html& body, const Html& aside = {});
/// Side by side, where there is room.
Html columns(const std::vector<Html>& cards);
Html stacked(const std::vector<Html>& parts);
Html heading(const Html& title, const Html& subtitle, const Html& aside = {});

struct Tab {
  Html label;
  std::string address;
  bool current = false;
};
Html tabs(const std::vector<Tab>& choices);

struct Figure {
  Html label;
  Html value;
  Html note;
};
/// Large, in a row.
Html tiles(const std::vector<Figure>& figures);
/// One under another. Those without a value are left out.
Html facts(const std::vector<Figure>& figures);

class HtmlTable {
 public:
  /// A heading may start with `~` if a narrow window can do without its column, and then with `>` if it is
  /// over numbers. A column with no content is left out.
  HtmlTable(std::initializer_list<std::string_view> headings) : headings_(headings) {}

  /// An `id` lets a link lead to the row, and a live page keep it while others come and go.
  void add(std::vector<Html> cells, std::string id = {}) {
    rows_.push_back(std::move(cells));
    ids_.push_back(std::move(id));
  }
  /// Shows something else, such as a link, in the place of a heading.
  void replaceHeading(std::string_view title, Html with) { replaced_[title] = std::move(with); }
  /// Keeps a column in a narrow window, whatever its heading says.
  void keep(std::string_view title) { kept_ = title; }
  /// In a narrow window, lets each row run on over several lines, without headings. For cells of any width.
  void wrapRows() { wraps_ = true; }
  Html html(std::string_view ifEmpty = {}) const;

 private:
  std::vector<std::string_view> headings_;
  std::vector<std::vector<Html>> rows_;
  std::vector<std::string> ids_;
  std::map<std::string_view, Html> replaced_;
  std::string_view kept_;
  bool wraps_ = false;
};

}  // namespace tacet
