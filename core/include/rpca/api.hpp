#pragma once

/// Marks what librpca exports. All else is hidden.
#define RPCA_API __attribute__((visibility("default")))
/// Keeps a private class within an exported one hidden.
#define RPCA_PRIVATE __attribute__((visibility("hidden")))
