cxx = meson.get_compiler('cpp')

eigen_dep = dependency('eigen3', include_type: 'system')
# Highway's portable fallback then has 16 bytes a vector like every other target, not one lane.
# The kernels keep arrays of vectors, which SVE forbids; Arm runs on NEON.
highway_dep = declare_dependency(
  dependencies: dependency('libhwy', include_type: 'system'),
  compile_args: ['-DHWY_BROKEN_EMU128=0', '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)'],
)
# opencv4.pc comes only with all of OpenCV, twenty times the size of the two modules that we use.
opencv_dep = declare_dependency(
  compile_args: ['-isystem', '/usr/include/opencv4'],
  dependencies: [cxx.find_library('opencv_core'), cxx.find_library('opencv_imgproc')],
)

core_sources = []
subdir('detect')
subdir('engine')
subdir('image')
subdir('kernels')
subdir('learn')
subdir('linalg')
subdir('model')
subdir('npy')
subdir('objects')
subdir('options')
subdir('parallel')
subdir('plate')
subdir('solvers')
subdir('storage')
subdir('video')

core_includes = include_directories('.', 'include')
core_deps = [threads_dep, tbb_dep, fmt_dep, eigen_dep, highway_dep, opencv_dep, dependency('zlib')]
# Highway shuns its portable fallback because GCC 12.2's vectoriser gets its products wrong on CPUs such as 32-bit Arm.
kernel_args = host_machine.cpu_family() in ['x86_64', 'aarch64'] ? [] : ['-fno-tree-vectorize']
# Each kernel file includes itself once for every target, so it cannot share a unity build with another.
libkernels = static_library(
  'kernels',
  kernel_sources,
  cpp_args: pixel_loop_args + kernel_args,
  include_directories: core_includes,
  dependencies: core_deps,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=off'],
)
libcore = static_library(
  'core',
  core_sources,
  # Otherwise GCC's -O2 leaves even the plainest loops over a row scalar.
  cpp_args: ['-ftree-vectorize', '-fno-trapping-math', '-DRPCA_WITHOUT="@0@"'.format(get_option('without'))],
  include_directories: core_includes,
  dependencies: core_deps,
  gnu_symbol_visibility: 'inlineshidden',
)
librpca = library(
  'rpca',
  link_whole: [libcore, libkernels],
  link_args: '-Wl,--version-script=@0@'.format(meson.current_source_dir() / 'exports.map'),
  link_depends: 'exports.map',
  dependencies: core_deps,
  version: meson.project_version(),
  # Before 1.0, each minor release may change the layout of the public structures.
  soversion: '@0@.@1@'.format(meson.project_version().split('.')[0], meson.project_version().split('.')[1]),
  install: not get_option('wheel'),
)

rpca_dep = declare_dependency(link_with: librpca, include_directories: include_directories('include'))
# For tests that reach below the public headers.
rpca_internal_dep = declare_dependency(
  link_with: [libcore, libkernels],
  include_directories: core_includes,
  dependencies: core_deps,
)
