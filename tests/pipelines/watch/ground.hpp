#pragma once

namespace rpca::test {

/// The luma of the empty scene: tiles of 60 to 120 in no order. Intruders are far brighter.
constexpr int ground(int x, int y) {
  const unsigned tile = ((y / 8) * 1000) + (x / 8);
  return 60 + static_cast<int>(((tile * tile * 2654435761U) >> 16) % 61);
}

}  // namespace rpca::test
