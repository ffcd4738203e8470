#pragma once

#include <span>
#include <vector>

#include "plate/shot.hpp"

// The empty scene is chosen among whole pictures, but a moving camera's shots each show a part. So they are laid out as
// layers, whose gaps are filled from other shots, evenly: at each place, only shots that saw it have a vote.
namespace rpca {

struct LayerPiece {
  std::size_t shot = 0;
  std::size_t layer = 0;
  BitMask cells;
};

/// Which cells each layer takes from which shot, given the cells that each `shown`. Shot j belongs to layer j modulo
/// `layers`, and comes first there. The pieces are in the order of their shots.
[[nodiscard]] std::vector<LayerPiece> plan_layers(std::span<const BitMask> shown, std::size_t layers);

/// What the light of the grid `from` must be multiplied by to match `to` in the cells that they have in `common`.
[[nodiscard]] float gain_between(const Frame& from, const Frame& to, const BitMask& common);

/// Copies `cells` of a picture, with its light times `gain`.
void paste_cells(const Layout& layout, const Frame& from, const BitMask& cells, float gain, Frame& to);
/// The same for a shot's full picture and its motion. The grid is left to the caller.
void paste_shot(const Layout& layout, const Shot& from, const BitMask& cells, float gain, Shot& to);

/// Fills what each shot did not see, in its own light. The first has seen everything.
void fill_unseen(const Geometry& geometry, std::span<Shot> shots);

}  // namespace rpca
