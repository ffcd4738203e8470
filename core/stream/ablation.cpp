#include "stream/ablation.hpp"

namespace rpca {

Step left_out_step = Step::kNone;

}  // namespace rpca
