#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(rpca_debug);
#define GST_CAT_DEFAULT rpca_debug
