#pragma once

#include <string_view>

namespace rpca::cli {

/// Tells the page of any release from someone else's index.html.
inline constexpr std::string_view kPageMark = R"(<meta name="generator" content="rpca">)";

/// page.html, with page.css and page.js in it.
[[nodiscard]] std::string_view review_page();

}  // namespace rpca::cli
