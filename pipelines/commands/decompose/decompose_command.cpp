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
#include "commands/common/json.hpp"
#include "commands/decompose/npy_file.hpp"
#include "commands/decompose/result_file.hpp"
#include "commands/decompose/solver_flags.hpp"
#include "io/read/names.hpp"

namespace rpca::cli {
namespace {

enum class InputKind : std::uint8_t { kVideo, kArray, kTable };

/// Shows the solver's progress, and lets a signal stop it, for as long as it lives.
class Onlooker {
 public:
  explicit Onlooker(SolverOptions& options) {
    options.stop = stop_.get_token();
    options.progress = [this](const SolverProgress& now) {
      progress_.show(fmt::format("iteration {}, rank {}, gap {:.1e} (done below {:g})", now.iteration, now.rank,
                                 now.gap, now.tolerance));
      if (stop_requested()) stop_.request_stop();
    };
  }

 private:
  Progress progress_;
  std::stop_source stop_;
};

void tell(const SolverSummary& summary) {
  const std::string filled = summary.missing > 0 ? fmt::format("; {} missing values filled in", summary.missing) : "";
  say(fmt::format("{} on {}x{}: {} after {} iterations in {:.3f} s; rank {}, sparsity {:.1f}%, residual {:.1e}{}",
                  name(summary.method), summary.rows, summary.columns, name(summary.reason), summary.iterations,
                  summary.seconds, summary.rank, 100 * summary.sparsity, summary.residual, filled));
  if (const std::string text = caveat(summary); !text.empty()) warn(text);
  if (summary.reason == StopReason::kIterationLimit) {
    warn("the solver did not converge, so the outputs are unfinished; raise --max-iterations, --rho or --tolerance");
  }
}

class Decompose : public Command {
 public:
  Usage usage() override;
  void run() override;

 private:
  /// Notes in `given` that a flag was given that means nothing for other kinds of input.
  static Flag noted_in(std::string& given, Flag flag);
  void check_flags(InputKind kind, const SolverOptions& options) const;
  [[nodiscard]] ArrayShape shape_of(const NpyArray& array) const;
  [[nodiscard]] Matrix read_graph(std::size_t samples) const;
  [[nodiscard]] ArrayDecomposition split_array(InputKind kind, SolverOptions options, InputForm& form) const;
  [[nodiscard]] ArrayDecomposition split_video(std::unique_ptr<io::Reader> video, SolverOptions options,
                                               InputForm& form) const;
  void decompose(InputKind kind, const SolverOptions& options);

  static constexpr int kLastAxis = -1;

  io::ReadOptions input_;
  FrameChoice clip_;
  SolverFlags solver_;
  int sample_axis_ = kLastAxis;
  TableHints table_;
  std::string video_flag_;
  std::string table_flag_;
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

Flag Decompose::noted_in(std::string& given, Flag flag) {
  flag.set = [&given, name = flag.name, set = std::move(flag.set)](const std::string& text) {
    set(text);
    given = name;
  };
  return flag;
}

Usage Decompose::usage() {
  using enum Method;
  constexpr int kAxes = 64;
  const auto for_video = [this](Flag flag) { return noted_in(video_flag_, std::move(flag)); };
  std::vector<Flag> flags{
      text_flag("low-rank", "FILE",
                "Write the low-rank part: a .npy, a .csv or .tsv, or for a video also a video or images.", low_rank_),
      text_flag("sparse", "FILE", "Write the sparse part likewise. In pictures, zero is mid-grey.", sparse_),
      solver_.only_for({kArpca, kRpcag, kLrr},
                       text_flag("graph-out", "FILE", "Write the graph of samples as .npy or .csv.", graph_out_)),
      solver_.only_for({kRpom}, text_flag("mean-out", "FILE", "Write the mean sample as .npy or .csv.", mean_out_)),
      solver_.only_for({kRpom, kLrr}, text_flag("scores-out", "FILE",
                                                "Write each sample's outlier score as .npy or .csv.", scores_out_)),
      text_flag("summary", "FILE", "Write the summary as JSON; - is standard output.", summary_),
      overwrite_flag(overwrite_),
      solver_.only_for({kRpcag}, text_flag("graph-in", "FILE", "A square .npy of weights between samples.", graph_in_)),
      solver_.only_for({kPcps}, text_flag("side", "FILE",
                                          "A guess at the low-rank part or at one sample of it: a .npy, or for a "
                                          "video a picture of the empty scene. By default, the median sample.",
                                          side_)),
      number_flag("sample-axis", "The axis of an array or a table that counts the samples; -1 is the last.",
                  sample_axis_, -kAxes, kAxes),
      for_video(number_flag("every", "Of a video, take one frame in this many.", clip_.every, 1, 1'000'000)),
      for_video(number_flag("scale", "Scale the frames by this.", clip_.scale, 0.001, 1)),
      for_video(switch_flag("grey", "Solve on brightness alone, a third of the work.", clip_.grey)),
  };
  for (Flag& flag : input_flags(input_)) flags.push_back(for_video(std::move(flag)));
  for (Flag& flag : table_flags(table_)) flags.push_back(noted_in(table_flag_, std::move(flag)));
  append(flags, solver_.flags());
  Flag input = input_argument(input_);
  input.help = "A .npy array, a .csv or .tsv table, a video, or a folder or pattern of images.";
  input.repeats = false;
  return {"decompose",
          "Split a whole matrix, cube or clip into a low-rank and a sparse part, as the papers do.",
          {input},
          flags,
          {"rpca decompose frames.npy --low-rank low.npy --sparse sparse.npy --graph-out graph.npy",
           "rpca decompose sensors.csv --low-rank clean.csv --sparse spikes.csv",
           "rpca decompose clip.mp4 --every 10 --method rpca --low-rank background.mkv",
           "rpca decompose faces.npy --sample-axis 0 --method rpom --scores-out scores.npy"}};
}

void Decompose::check_flags(InputKind kind, const SolverOptions& options) const {
  const bool is_video = kind == InputKind::kVideo;
  if (!is_video && !video_flag_.empty())
    throw UsageError(fmt::format("--{} is for video, not for an array", video_flag_));
  if (kind != InputKind::kTable && !table_flag_.empty()) {
    throw UsageError(fmt::format("--{} is for a .csv or .tsv", table_flag_));
  }
  if (is_video && sample_axis_ != kLastAxis) throw UsageError("--sample-axis is for an array, not for video");
  if (!mean_out_.empty() && !options.mean) throw UsageError("--mean-out and --no-mean contradict each other");
  if (options.method == Method::kRpom && options.loss == Loss::kColumns && options.lambda) {
    throw UsageError("rpom on columns has no --lambda; its weight is --gamma");
  }
  std::vector names{graph_out_, mean_out_, scores_out_};
  if (!is_video) names.insert(names.end(), {low_rank_, sparse_});
  for (const std::string& name : names) {
    if (std::filesystem::path{name}.has_extension() && !has_npy_name(name) && !has_table_name(name)) {
      throw UsageError(fmt::format("'{}' would hold an array, so its name must end in .npy, .csv or .tsv", name));
    }
  }
}

ArrayShape Decompose::shape_of(const NpyArray& array) const {
  ArrayShape shape{array.lengths(), std::nullopt};
  const auto axes = static_cast<int>(shape.lengths.size());
  if (axes > 1 || sample_axis_ != kLastAxis) {
    if (sample_axis_ < -axes || sample_axis_ >= axes) {
      throw std::invalid_argument(fmt::format("its shape {} has no axis {}", shape.text(), sample_axis_));
    }
    shape.sample_axis = (sample_axis_ + axes) % axes;
  }
  if (axes > 2 && (has_table_name(low_rank_) || has_table_name(sparse_))) {
    throw std::invalid_argument(fmt::format("its shape {} does not fit in a table; write .npy", shape.text()));
  }
  return shape;
}

Matrix Decompose::read_graph(std::size_t samples) const {
  if (graph_in_.empty()) return {};
  const NpyFile file{graph_in_};
  const ArrayShape shape{file.array().lengths(), 1};
  if (shape.lengths != std::vector{samples, samples}) {
    file.refuse(
        fmt::format("its shape is {0}, but the graph of {1} samples must be ({1}, {1})", shape.text(), samples));
  }
  return file.read(shape.sample_axis, file.array().safe_factor());
}

ArrayDecomposition Decompose::split_array(InputKind kind, SolverOptions options, InputForm& form) const try {
  std::optional<NpyFile> file;
  if (kind == InputKind::kTable) say(form.table.emplace(input_.location, table_).describe());
  const NpyArray array = form.table ? form.table->array() : file.emplace(input_.location).array();
  form.shape = shape_of(array);
  options.graph = read_graph(form.shape.cols());
  std::optional<NpyFile> side;
  if (!side_.empty()) side.emplace(side_);
  const Onlooker onlooker{options};
  return solve(array, form.shape.sample_axis, std::move(options), side ? &side->array() : nullptr);
} catch (const std::invalid_argument& fault) {
  throw std::runtime_error(fmt::format("cannot use '{}': {}", input_.location, fault.what()));
}

ArrayDecomposition Decompose::split_video(std::unique_ptr<io::Reader> video, SolverOptions options,
                                          InputForm& form) const {
  const FrameMatrix& clip = form.clip.emplace(*video, clip_, options);
  video.reset();
  form.shape = clip.shape();
  options.graph = read_graph(form.shape.cols());
  if (!side_.empty()) {
    options.side =
        is_array_file(side_) ? side_matrix(NpyFile{side_}.array(), form.shape) : clip.read_like_a_frame(side_);
  }
  const Onlooker onlooker{options};
  return as_arrays(solve(clip.matrix(), options));
}

void Decompose::decompose(InputKind kind, const SolverOptions& options) {
  std::unique_ptr<io::Reader> video = kind == InputKind::kVideo ? open_input(input_) : nullptr;
  if (video && video->facts().live && std::isinf(input_.end)) throw UsageError("a live input needs --end");
  FileClaims claims{overwrite_};
  claims.protect({input_.location, graph_in_, side_});
  if (video) claims.protect(video->facts().files);
  ResultFile low_rank{low_rank_, claims, video.get()};
  ResultFile sparse{sparse_, claims, video.get(), io::Content::kDifference};
  ResultFile graph{graph_out_, claims};
  ResultFile mean{mean_out_, claims};
  ResultFile scores{scores_out_, claims};
  ResultFile summary_file{summary_, claims};

  InputForm form;
  const ArrayDecomposition result =
      video ? split_video(std::move(video), options, form) : split_array(kind, options, form);
  const std::size_t samples = form.shape.cols();
  low_rank.write_part(result.low_rank, false, form);
  sparse.write_part(result.sparse, true, form);
  graph.write_array(result.graph, {{samples, samples}, 1});
  mean.write_array(result.mean, form.shape.sample());
  scores.write_array(result.outlier_scores, {{samples}, std::nullopt});
  summary_file.write_text('{' + json_members(fields(result.summary), 0) + "}\n");

  const std::exception_ptr damage = form.clip ? form.clip->damage() : nullptr;
  const bool interrupted = result.summary.reason == StopReason::kInterrupted;
  for (ResultFile* output : {&low_rank, &sparse, &graph, &mean, &scores, &summary_file}) {
    output->finish(damage || interrupted ? Ending::kPartial : Ending::kComplete);
  }
  tell(result.summary);
  if (interrupted) throw Interrupted("interrupted; the outputs hold the unfinished last iteration");
  if (damage) std::rethrow_exception(damage);
}

void Decompose::run() {
  const std::string& input = input_.location;
  for (const char* workbook : {".xlsx", ".xls", ".ods"}) {
    if (io::lower_case_extension(input) != workbook) continue;
    throw std::runtime_error(fmt::format("cannot use '{}': save the sheet as CSV", input));
  }
  const InputKind kind = has_table_name(input)  ? InputKind::kTable
                         : is_array_file(input) ? InputKind::kArray
                                                : InputKind::kVideo;
  const SolverOptions options = solver_.options(kind != InputKind::kVideo);
  check_flags(kind, options);
  // Reading and writing keep to --threads too.
  const int cores = tbb::this_task_arena::max_concurrency();
  tbb::task_arena arena{options.threads > 0 ? std::min(options.threads, cores) : cores};
  arena.execute([&] { decompose(kind, options); });
}

}  // namespace

std::unique_ptr<Command> make_decompose_command() { return std::make_unique<Decompose>(); }

}  // namespace rpca::cli
