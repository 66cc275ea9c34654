#include "ops/ui/view/parts.h"

#include <cmath>
#include <cstdio>

#include "config/text.h"
#include "ops/query/record_text.h"
#include "ops/query/timeline.h"

namespace tacet {
namespace {

std::string_view classOf(Tone tone) {
  return nameList("plain", "faint", "good", "caution", "bad").at(static_cast<std::size_t>(tone));
}

}  // namespace

Html badge(const Html& text, Tone tone) {
  return {R"(<span class="badge {}">{}</span>)", {classOf(tone), text}};
}

Html badge(CallStatus status) {
  return badge(nameOf(status), toneOf(status));
}

Html badge(Risk risk) {
  return badge(nameOf(risk), risk == Risk::Destructive ? Tone::Bad
                             : risk >= kRisky          ? Tone::Caution
                                                       : Tone::Faint);
}

Html faint(const Html& text) {
  return text.empty() ? text : Html(R"(<span class="faint">{}</span>)", {text});
}

Html prose(std::string_view text) {
  Html html;
  for (bool quoted = false; !text.empty(); quoted = !quoted) {
    const Html piece = takeUntil(text, '`');
    html += quoted ? code(piece) : piece;
  }
  return html;
}

Html paragraph(const Html& text) {
  return {"<p>{}</p>", {text}};
}

Html callout(const Html& text, Tone tone) {
  return {R"(<p class="callout {}">{}</p>)", {classOf(tone), text}};
}

Html nothing(std::string_view text) {
  return text.empty() ? Html() : Html(R"(<p class="nothing">{}</p>)", {prose(text)});
}

Html dotted(const std::vector<Html>& parts) {
  Html html;
  for (const Html& part : parts) {
    if (!html.empty() && !part.empty()) html += " · ";
    html += part;
  }
  return html;
}

Html shown(const Identifier& name) {
  if (name.text().empty()) return faint("n/a");
  return name.digested() ? Html(R"(<code title="{}">{}</code>)", {name.text(), abbreviated(name.text())})
                         : breakable(name.text());
}

Html breakable(std::string_view word) {
  constexpr std::size_t kLongestWhole = 24;
  return word.size() > kLongestWhole ? Html(R"(<span class="long">{}</span>)", {word}) : word;
}

Html shown(Timestamp time) {
  return {R"(<time datetime="{}">{}</time>)", {time.text(), formatTime(time)}};
}

Html shown(const Reason& reason) {
  return {"<q><bdi>{}</bdi></q>", {reason.text()}};
}

Html code(const Html& text) {
  return {"<code>{}</code>", {text}};
}

Html link(std::string_view address, const Html& text) {
  return {R"(<a href="{}">{}</a>)", {address, text}};
}

Html amount(Count count, std::string_view noun, std::string_view plural) {
  const std::string words = counted(count, noun, plural);
  return Html(count) += words.substr(words.find(' '));
}

Html alarming(Count count, Tone tone) {
  return {R"(<span class="{}">{}</span>)", {classOf(count == 0 ? Tone::Faint : tone), count}};
}

std::string compact(Count number) {
  auto value = static_cast<double>(number);
  std::size_t unit = 0;
  for (; value >= 999.5 && unit < 4; ++unit) value /= 1000;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g", value);
  return text.data() + std::string(nameList("", "k", "M", "B", "T").at(unit));
}

std::string percentage(std::optional<double> share) {
  if (!share) return "n/a";
  if (*share > 0 && *share < 0.005) return "<1%";
  return std::to_string(std::lround(*share * 100)) + "%";
}

Html card(std::string_view title, const Html& body, const Html& aside) {
  return {R"(<section class="card" aria-label="{}"><header><h2>{}</h2><div>{}</div></header>{}</section>)",
          {title, title, aside, body}};
}

Html stacked(const std::vector<Html>& parts) {
  Html all;
  for (const Html& part : parts) all += part;
  return all;
}

Html columns(const std::vector<Html>& cards) {
  return {R"(<div class="columns">{}</div>)", {stacked(cards)}};
}

Html heading(const Html& title, const Html& subtitle, const Html& aside) {
  return {R"(<header class="heading"><div><h1>{}</h1><p>{}</p></div>{}</header>)", {title, subtitle, aside}};
}

Html tabs(const std::vector<Tab>& choices) {
  Html all;
  for (const auto& [label, address, current] : choices) {
    all += {R"(<a href="{}" aria-current="{}">{}</a>)", {address, current ? "page" : "false", label}};
  }
  return {R"(<nav class="tabs">{}</nav>)", {all}};
}

Html tiles(const std::vector<Figure>& figures) {
  Html all;
  for (const auto& [label, value, note] : figures)
    all += {"<div><dt>{}</dt><dd>{}</dd><dd>{}</dd></div>", {label, value, note}};
  return {R"(<dl class="tiles">{}</dl>)", {all}};
}

Html facts(const std::vector<Figure>& figures) {
  Html all;
  for (const auto& [label, value, note] : figures) {
    if (!value.empty()) all += {"<div><dt>{}</dt><dd>{} {}</dd></div>", {label, value, faint(note)}};
  }
  return {R"(<dl class="facts">{}</dl>)", {all}};
}

Html HtmlTable::html(std::string_view ifEmpty) const {
  if (rows_.empty()) return nothing(ifEmpty);
  Html head;
  std::vector<Html> lines(rows_.size());
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    if (std::ranges::all_of(rows_, [column](const auto& row) { return row.at(column).empty(); })) continue;
    std::string_view title = headings_[column];
    std::string classes;
    for (const auto& [sign, name] : {std::pair('~', "extra"), std::pair('>', "number")}) {
      if (!title.starts_with(sign)) continue;
      title.remove_prefix(1);
      if (sign == '~' && !kept_.empty() && title.ends_with(kept_)) continue;
      classes.append(classes.empty() ? "" : " ").append(name);
    }
    const Html kind = classes.empty() ? Html() : Html(R"( class="{}")", {classes});
    head += {"<th{}>{}</th>", {kind, replaced_.contains(title) ? replaced_.at(title) : Html(title)}};
    const Html label = wraps_ && classes.ends_with("number") ? Html(R"( data-label="{}")", {title}) : Html();
    for (std::size_t row = 0; row < rows_.size(); ++row)
      lines[row] += {"<td{}{}>{}</td>", {label, kind, rows_[row][column]}};
  }
  Html body;
  for (std::size_t row = 0; row < lines.size(); ++row)
    body += {"<tr{}>{}</tr>", {ids_[row].empty() ? Html() : Html(R"( id="{}")", {ids_[row]}), lines[row]}};
  return {R"(<div class="table{}"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
          {wraps_ ? " wraps" : "", head, body}};
}

}  // namespace tacet
