#include "plugins/elements.hpp"

namespace {

gboolean init_plugin(GstPlugin* plugin) { return rpca::gst::register_elements(plugin); }

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, rpca, "Background and foreground streams by robust PCA",
                  init_plugin, VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
