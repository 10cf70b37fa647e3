// What element tests include: an element on a GstHarness, and whole pipelines. The plugin is found through
// GST_PLUGIN_PATH, and a GLib warning or critical ends the run.
#pragma once

#include <gst/check/gstharness.h>

#include "tests/elements/video.hpp"
#include "tests/support/testing.hpp"

namespace cudafft::test {

// What came over a bus, in order.
struct Posted {
  void add(GstMessage* message);
  // The first error's text, or nothing.
  std::string error() const { return errors.empty() ? "" : errors.front(); }

  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  std::vector<Ref<GstStructure>> messages;  // element messages
};

// For CHECK: doctest prints both strings when it fails.
inline doctest::Contains contains(const std::string& part) { return doctest::Contains(part.c_str()); }

class Harness {
 public:
  // `description` is in gst-launch's syntax: an element with its properties, or a chain. All the plugin's
  // elements in it run on `backend`. Downstream takes `output_caps`, or anything, but no metas.
  Harness(const std::string& description, const std::string& backend, const std::string& output_caps = "");
  Harness(const Harness&) = delete;
  ~Harness();

  GstHarness* get() const { return harness_; }
  // The element; for a chain, the bin.
  GstElement* element() const { return harness_->element; }
  // From text, as gst-launch does it.
  void set(const char* property, const std::string& value);
  // For numbers; a flag or an enum is an int.
  template <class T>
  T get(const char* property) const {
    T value{};
    g_object_get(element(), property, &value, nullptr);
    return value;
  }
  // Asks for other output caps in mid-stream.
  void set_output_caps(const std::string& caps);

  // Sends new caps first if the frame has them. The element gets a buffer that shares the frame's memory; if
  // it has no timestamp, it is stamped as the next at 25 frames a second.
  GstFlowReturn push(const Video& frame);
  // The next output frame, which must be there.
  Video pull();
  // Pushes, which must succeed, and pulls.
  Video process(const Video& frame);
  // Pushes, which must fail with one new error on the bus, and returns its text.
  std::string refusal(const Video& frame);
  // Flushes, as a seek does, and begins a new segment.
  void flush();

  // Everything so far.
  Posted& posted();

 private:
  Ref<GstBus> bus_;
  GstHarness* harness_ = nullptr;
  Ref<GstCaps> input_caps_;
  int frames_ = 0;
  Posted posted_;
};

struct Outcome : Posted {
  std::vector<Video> frames;  // those that reached an appsink named "out"
};

class Pipeline {
 public:
  // All the plugin's elements in it run on `backend`.
  Pipeline(const std::string& description, const std::string& backend);
  Pipeline(const Pipeline&) = delete;
  ~Pipeline();

  GstElement* get() const { return pipeline_.get(); }
  Ref<GstElement> element(const char* name) const;
  // Plays until the stream ends or fails, and stops.
  Outcome run();

 private:
  Ref<GstElement> pipeline_;
};

// A folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  // Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;

 private:
  std::string folder_;
};

}  // namespace cudafft::test
