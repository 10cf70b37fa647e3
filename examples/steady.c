// Steadies a shaky clip: each frame is moved so that a region of the first frame stays where it was.
//
//   cc steady.c -o steady $(pkg-config --cflags --libs gstreamer-1.0)
//   ./steady VIDEO '<x,y,width,height>' OUTPUT.y4m
#include <gst/gst.h>

typedef struct {
  GstElement* shifter;
  gboolean anchored;
  double x, y;
} Anchor;

// Runs in the streaming thread, before the frame leaves the matcher: so the shift is that frame's own. A
// queue between the two elements would break this. A frame with no match keeps the last shift.
static void follow(GstBus* bus G_GNUC_UNUSED, GstMessage* message, Anchor* anchor) {
  if (!gst_message_has_name(message, "template_match")) return;
  const GValue* matches = gst_structure_get_value(gst_message_get_structure(message), "matches");
  if (gst_value_array_get_size(matches) == 0) return;
  double x = 0, y = 0;
  gst_structure_get(gst_value_get_structure(gst_value_array_get_value(matches, 0)), "x", G_TYPE_DOUBLE, &x,
                    "y", G_TYPE_DOUBLE, &y, NULL);
  if (!anchor->anchored) *anchor = (Anchor){anchor->shifter, TRUE, x, y};
  g_object_set(anchor->shifter, "shift-x", anchor->x - x, "shift-y", anchor->y - y, NULL);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_auto(GValue) region = G_VALUE_INIT;
  if (argc != 4 || !gst_value_deserialize(g_value_init(&region, GST_TYPE_ARRAY), argv[2])) {
    g_printerr("usage: %s VIDEO '<x,y,width,height>' OUTPUT.y4m\n", argv[0]);
    return 2;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=in ! decodebin ! videoconvert ! cudatemplatematch name=match "
      "! cudafftrotate name=shifter edge=mirror ! y4menc ! filesink name=out",
      &error);
  if (error == NULL) {
    g_autoptr(GstElement) in = gst_bin_get_by_name(GST_BIN(pipeline), "in");
    g_autoptr(GstElement) match = gst_bin_get_by_name(GST_BIN(pipeline), "match");
    g_autoptr(GstElement) shifter = gst_bin_get_by_name(GST_BIN(pipeline), "shifter");
    g_autoptr(GstElement) out = gst_bin_get_by_name(GST_BIN(pipeline), "out");
    g_object_set(in, "location", argv[1], NULL);
    g_object_set_property(G_OBJECT(match), "template-region", &region);
    g_object_set(out, "location", argv[3], NULL);

    Anchor anchor = {.shifter = shifter};
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    gst_bus_enable_sync_message_emission(bus);
    g_signal_connect(bus, "sync-message::element", G_CALLBACK(follow), &anchor);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, NULL);
    gst_element_set_state(pipeline, GST_STATE_NULL);
  }
  if (error != NULL) g_printerr("%s\n", error->message);
  return error != NULL;
}
