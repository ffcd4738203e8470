#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/watch/record/recorder.hpp"
#include "commands/watch/review/catalogue.hpp"
#include "io/read/reader.hpp"
#include "rpca/motion.hpp"

namespace rpca::cli {

/// Gives events their clips, and sums up what each clip shows for the review page. Throws as a Recorder does.
class Chronicle {
 public:
  /// Names in the folder; empty for an event that has none.
  struct Files {
    std::string clip{};
    std::string snapshot{};
    std::vector<std::string> all_clips{};  ///< at motion-end
  };

  /// `input` must outlive it.
  Chronicle(const Recorder::Options& options, double notice, const std::string& camera, const io::Reader& input);

  void add(const io::Packet& packet) { recorder_.add(packet); }
  void add(io::VideoFrame frame);
  Files note(const MotionEvent& event);
  /// As Recorder::finish().
  void finish() { recorder_.finish(); }

  /// What the catalogue has not heard yet. A new entry that is `continued` still needs its snapshot.
  [[nodiscard]] std::vector<Catalogue::Change> take_changes();

 private:
  [[nodiscard]] std::string file_stem(double time) const;
  Entry& add_entry(const Recorder::Started& clip, double time);
  void read_news();
  Files begin_motion(const MotionEvent& event);
  Files end_motion(const MotionEvent& event);
  Files note_scene_change(const MotionEvent& event);
  Files note_object(const MotionEvent& event);

  const io::Reader& input_;
  double origin_;  // the recorder's clock is that much ahead of the frames'
  std::string prefix_;
  Recorder recorder_;
  std::map<std::string, Entry> entries_;  // that may still change, by clip
  std::vector<std::string> parts_;        // the clips of the motion that is open
  std::vector<Catalogue::Change> changes_;
};

}  // namespace rpca::cli
