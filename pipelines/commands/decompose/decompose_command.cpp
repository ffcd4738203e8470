#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/signals.hpp"
#include "commands/commands.hpp"
#include "commands/common/input.hpp"
#include "commands/decompose/frame_matrix.hpp"
#include "commands/decompose/npy_file.hpp"
#include "commands/decompose/solver_flags.hpp"

namespace rpca::cli {
namespace {

/// The input as a matrix, and what it takes to give results the same form.
struct Data {
  Matrix matrix;
  ArrayShape shape;
  NpyType type = NpyType::kFloat32;
  double factor = 1;  // that the matrix was multiplied by
  std::optional<FrameMatrix> clip;
};

/// One result's way to disk. It is opened before any work and filled after it.
class ResultFile {
 public:
  ResultFile(const std::string& name, FileClaims& claims, bool as_pictures, io::Content content = io::Content::kScene) {
    if (name.empty()) return;
    if (as_pictures) {
      pictures_ = open_output(name, claims, content);
    } else {
      file_.emplace(name, claims);
    }
  }

  void write_part(const Matrix& part, bool is_signed, const Data& data) {
    if (pictures_) data.clip->write(part, is_signed, *pictures_);
    write_array(part.values(), data.shape, data.type, data.factor);
  }

  void write_array(std::span<const float> values, const ArrayShape& shape, NpyType type, double factor) {
    if (file_)
      write_npy(values, shape, type, 1 / factor, [&](auto bytes) { file_->write(bytes.data(), bytes.size()); });
  }

  void write_text(std::string_view text) {
    if (file_) file_->write(text.data(), text.size());
  }

  void finish(Ending ending) {
    if (pictures_) pictures_->finish(ending);
    if (file_) file_->commit(ending);
  }

 private:
  std::optional<OutputFile> file_;
  std::unique_ptr<Output> pictures_;
};

Decomposition solve_with_progress(const Matrix& matrix, SolverOptions& options) {
  Progress progress;
  std::stop_source stop;
  options.stop = stop.get_token();
  options.progress = [&](const SolverProgress& now) {
    progress.show(fmt::format("iteration {}, rank {}, gap {:.1e} (done below {:g})", now.iteration, now.rank, now.gap,
                              now.tolerance));
    if (stop_requested()) stop.request_stop();
  };
  return solve(matrix, options);
}

std::string summary_json(Method method, const Matrix& matrix, const SolverSummary& summary) {
  return fmt::format(R"({{"method": "{}", "rows": {}, "columns": {}, "stopped": "{}", "iterations": {}, "rank": {}, )"
                     R"("sparsity": {:.6g}, "residual": {:.6g}, "seconds": {:.6f}}})"
                     "\n",
                     name(method), matrix.rows(), matrix.cols(), name(summary.reason), summary.iterations, summary.rank,
                     summary.sparsity, summary.residual, summary.seconds);
}

class Decompose : public Command {
 public:
  Usage usage() override;
  void run() override;

 private:
  /// Notes that a flag was given that means nothing for an array.
  Flag for_video(Flag flag);
  void check_flags(bool array, const SolverOptions& options) const;
  [[nodiscard]] Data read_array(const SolverOptions& options) const;
  [[nodiscard]] Matrix read_side(const Data& data) const;
  [[nodiscard]] Matrix read_graph(std::size_t samples) const;
  void decompose(SolverOptions& options);

  static constexpr int kLastAxis = -1;

  io::ReadOptions input_;
  FrameChoice clip_;
  SolverFlags solver_;
  int sample_axis_ = kLastAxis;
  std::string video_flag_;
  std::string low_rank_;
  std::string sparse_;
  std::string graph_out_;
  std::string mean_out_;
  std::string scores_out_;
  std::string summary_;
  std::string graph_in_;
  std::string side_;
  bool overwrite_ = false;
};

Flag Decompose::for_video(Flag flag) {
  flag.set = [this, name = flag.name, set = std::move(flag.set)](const std::string& text) {
    set(text);
    video_flag_ = name;
  };
  return flag;
}

Usage Decompose::usage() {
  using enum Method;
  constexpr int kAxes = 64;
  std::vector<Flag> flags{
      text_flag("low-rank", "FILE", "Write the low-rank part: a .npy, or for a video also a video or images.",
                low_rank_),
      text_flag("sparse", "FILE", "Write the sparse part likewise. In pictures, zero is mid-grey.", sparse_),
      solver_.only_for({kArpca, kRpcag, kLrr},
                       text_flag("graph-out", "FILE", "Write the graph of samples as .npy.", graph_out_)),
      solver_.only_for({kRpom}, text_flag("mean-out", "FILE", "Write the mean sample as .npy.", mean_out_)),
      solver_.only_for({kRpom, kLrr},
                       text_flag("scores-out", "FILE", "Write each sample's outlier score as .npy.", scores_out_)),
      text_flag("summary", "FILE", "Write the summary as JSON; - is standard output.", summary_),
      overwrite_flag(overwrite_),
      solver_.only_for({kRpcag}, text_flag("graph-in", "FILE", "A square .npy of weights between samples.", graph_in_)),
      solver_.only_for({kPcps}, text_flag("side", "FILE",
                                          "A guess at the low-rank part or at one sample of it: a .npy, or for a "
                                          "video a picture of the empty scene. By default, the median sample.",
                                          side_)),
      number_flag("sample-axis", "The axis of a .npy that counts the samples; -1 is the last.", sample_axis_, -kAxes,
                  kAxes),
      for_video(number_flag("every", "Of a video, take one frame in this many.", clip_.every, 1, 1'000'000)),
      for_video(number_flag("scale", "Scale the frames by this.", clip_.scale, 0.001, 1)),
      for_video(switch_flag("grey", "Solve on brightness alone, a third of the work.", clip_.grey)),
  };
  for (Flag& flag : input_flags(input_)) flags.push_back(for_video(std::move(flag)));
  append(flags, solver_.flags());
  Flag input = input_argument(input_);
  input.help = "A .npy array, a video, or a folder or pattern of images.";
  return {"decompose",
          "Split a whole matrix, cube or clip into a low-rank and a sparse part, as the papers do.",
          {input},
          flags,
          {"rpca decompose frames.npy --low-rank low.npy --sparse sparse.npy --graph-out graph.npy",
           "rpca decompose clip.mp4 --every 10 --method rpca --low-rank background.mkv",
           "rpca decompose faces.npy --sample-axis 0 --method rpom --scores-out scores.npy"}};
}

void Decompose::check_flags(bool array, const SolverOptions& options) const {
  if (array && !video_flag_.empty()) throw UsageError(fmt::format("--{} is for video, not for an array", video_flag_));
  if (!array && sample_axis_ != kLastAxis) throw UsageError("--sample-axis is for a .npy, not for video");
  if (!mean_out_.empty() && !options.mean) throw UsageError("--mean-out and --no-mean contradict each other");
  if (options.method == Method::kRpom && options.loss == Loss::kColumns && options.lambda) {
    throw UsageError("rpom on columns has no --lambda; its weight is --gamma");
  }
  std::vector names{graph_out_, mean_out_, scores_out_};
  if (array) names.insert(names.end(), {low_rank_, sparse_});
  for (const std::string& name : names) {
    if (std::filesystem::path{name}.has_extension() && !has_npy_name(name)) {
      throw UsageError(fmt::format("'{}' would hold an array, so its name must end in .npy", name));
    }
  }
}

Data Decompose::read_array(const SolverOptions& options) const {
  const NpyFile file{input_.location};
  Data data;
  data.shape.lengths = file.array().lengths();
  const auto axes = static_cast<int>(data.shape.lengths.size());
  if (axes > 1 || sample_axis_ != kLastAxis) {
    if (sample_axis_ < -axes || sample_axis_ >= axes) {
      file.refuse(fmt::format("its shape {} has no axis {}", data.shape.text(), sample_axis_));
    }
    data.shape.sample_axis = (sample_axis_ + axes) % axes;
  }
  check_size(data.shape.rows(), data.shape.cols(), options);
  data.factor = file.array().safe_factor();
  if (data.factor != 1 && !options.normalize) file.refuse("its values are too extreme for --no-normalize");
  if (data.factor != 1 || file.array().holds_doubles()) data.type = NpyType::kFloat64;
  data.matrix = file.read(data.shape.sample_axis, data.factor);
  return data;
}

Matrix Decompose::read_side(const Data& data) const {
  if (data.clip && !is_array_file(side_)) return data.clip->read_like_a_frame(side_);
  const NpyFile file{side_};
  const ArrayShape shape{file.array().lengths(), std::nullopt};
  ArrayShape single = data.shape;
  if (single.sample_axis) single.lengths[*single.sample_axis] = 1;
  if (shape.lengths == data.shape.lengths) return file.read(data.shape.sample_axis, data.factor);
  if (shape.lengths == single.lengths || shape.lengths == data.shape.sample().lengths)
    return file.read(std::nullopt, data.factor);
  file.refuse(fmt::format("its shape is {}, but side information must be {} like the input or {} like one sample",
                          shape.text(), data.shape.text(), data.shape.sample().text()));
}

Matrix Decompose::read_graph(std::size_t samples) const {
  const NpyFile file{graph_in_};
  const ArrayShape shape{file.array().lengths(), 1};
  if (shape.lengths != std::vector{samples, samples}) {
    file.refuse(
        fmt::format("its shape is {0}, but the graph of {1} samples must be ({1}, {1})", shape.text(), samples));
  }
  return file.read(shape.sample_axis, file.array().safe_factor());
}

void Decompose::decompose(SolverOptions& options) {
  const bool array = is_array_file(input_.location);
  check_flags(array, options);
  std::unique_ptr<io::Reader> video = array ? nullptr : open_input(input_);
  if (video && video->facts().live && std::isinf(input_.end)) throw UsageError("a live input needs --end");
  FileClaims claims{overwrite_};
  claims.protect({input_.location, graph_in_, side_});
  if (video) claims.protect(video->facts().files);
  ResultFile low_rank{low_rank_, claims, video && !has_npy_name(low_rank_)};
  ResultFile sparse{sparse_, claims, video && !has_npy_name(sparse_), io::Content::kDifference};
  ResultFile graph{graph_out_, claims, false};
  ResultFile mean{mean_out_, claims, false};
  ResultFile scores{scores_out_, claims, false};
  ResultFile summary_file{summary_, claims, false};

  Data data = array ? read_array(options) : Data{};
  if (video) {
    data.clip.emplace(*std::exchange(video, nullptr), clip_, options);
    data.shape = data.clip->shape();
    data.matrix = data.clip->matrix();
  }
  const std::size_t samples = data.matrix.cols();
  if (!side_.empty()) options.side = read_side(data);
  if (!graph_in_.empty()) options.graph = read_graph(samples);

  const Decomposition result = solve_with_progress(data.matrix, options);
  const SolverSummary& summary = result.summary;
  low_rank.write_part(result.low_rank, false, data);
  sparse.write_part(result.sparse, true, data);
  graph.write_array(result.graph.values(), {{samples, samples}, 1}, data.type, 1);
  mean.write_array(result.mean, data.shape.sample(), data.type, data.factor);
  scores.write_array(result.outlier_scores, {{samples}, std::nullopt}, data.type, data.factor);
  summary_file.write_text(summary_json(options.method, data.matrix, summary));

  const std::exception_ptr damage = data.clip ? data.clip->damage() : nullptr;
  const bool interrupted = summary.reason == StopReason::kInterrupted;
  for (ResultFile* output : {&low_rank, &sparse, &graph, &mean, &scores, &summary_file}) {
    output->finish(damage || interrupted ? Ending::kPartial : Ending::kComplete);
  }
  say(fmt::format("{} on {}x{}: {} after {} iterations in {:.3f} s; rank {}, sparsity {:.1f}%, residual {:.1e}",
                  name(options.method), data.matrix.rows(), samples, name(summary.reason), summary.iterations,
                  summary.seconds, summary.rank, 100 * summary.sparsity, summary.residual));
  if (summary.reason == StopReason::kIterationLimit) {
    warn("the solver did not converge, so the outputs are unfinished; raise --max-iterations, --rho or --tolerance");
  }
  if (interrupted) throw Interrupted("interrupted; the outputs hold the unfinished last iteration");
  if (damage) std::rethrow_exception(damage);
}

void Decompose::run() {
  SolverOptions options = solver_.options();
  // Reading and writing keep to --threads too.
  const int cores = tbb::this_task_arena::max_concurrency();
  tbb::task_arena{options.threads > 0 ? std::min(options.threads, cores) : cores}.execute([&] { decompose(options); });
}

}  // namespace

std::unique_ptr<Command> make_decompose_command() { return std::make_unique<Decompose>(); }

}  // namespace rpca::cli
