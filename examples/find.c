// Prints every match of a template in a video or picture.
//
//   cc find.c -o find $(pkg-config --cflags --libs gstreamer-1.0)
//   ./find TEMPLATE VIDEO
#include <gst/gst.h>
#include <stdio.h>

static void print_matches(const GstStructure* frame) {
  guint64 time = 0;
  gst_structure_get_uint64(frame, "stream-time", &time);
  const GValue* matches = gst_structure_get_value(frame, "matches");
  for (guint i = 0; i < gst_value_array_get_size(matches); ++i) {
    double x = 0, y = 0, score = 0;
    gst_structure_get(gst_value_get_structure(gst_value_array_get_value(matches, i)), "x", G_TYPE_DOUBLE, &x,
                      "y", G_TYPE_DOUBLE, &y, "score", G_TYPE_DOUBLE, &score, NULL);
    printf("time=%.3f x=%.2f y=%.2f score=%.3f\n", GST_CLOCK_TIME_IS_VALID(time) ? time / 1e9 : 0, x, y,
           score);
  }
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 3) {
    g_printerr("usage: %s TEMPLATE VIDEO\n", argv[0]);
    return 2;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=file ! decodebin ! videoconvert ! cudatemplatematch name=match max-matches=100 ! "
      "fakesink",
      &error);
  if (error == NULL) {
    // As properties, file names need no quoting.
    g_autoptr(GstElement) match = gst_bin_get_by_name(GST_BIN(pipeline), "match");
    g_autoptr(GstElement) file = gst_bin_get_by_name(GST_BIN(pipeline), "file");
    g_object_set(match, "template", argv[1], NULL);
    g_object_set(file, "location", argv[2], NULL);

    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    while (error == NULL) {
      g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
      if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) break;
      if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) gst_message_parse_error(message, &error, NULL);
      if (gst_message_has_name(message, "template_match")) print_matches(gst_message_get_structure(message));
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
  }
  if (error != NULL) g_printerr("%s\n", error->message);
  return error != NULL;
}
