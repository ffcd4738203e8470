project(
  'gst-rpca',
  'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'b_ndebug=true', 'warning_level=2'],
)

threads_dep = dependency('threads')
tbb_dep = dependency('tbb', include_type: 'system')
# The sources take fmt::format from the light fmt/core.h, which from fmt 12.2 on must be asked for it.
fmt_dep = declare_dependency(
  dependencies: dependency('fmt', include_type: 'system'),
  compile_args: '-DFMT_DEPRECATED_HEAVY_CORE',
)

# Loops over pixels run fifty times slower under TSan, and it is their callers that share the work out.
pixel_loop_args = get_option('b_sanitize') == 'thread' ? ['-fno-sanitize=thread'] : []

# Python cannot load a module that was built with a sanitizer, or for another machine.
python_option = get_option('python').disable_auto_if(get_option('b_sanitize') != 'none' or meson.is_cross_build())
pybind11_dep = dependency('pybind11', required: python_option, include_type: 'system')
builds_python = pybind11_dep.found()

subdir('core')
if not get_option('wheel')
  subdir('packaging')
endif
if get_option('gstreamer')
  subdir('plugins')
  subdir('pipelines')
elif builds_python
  subdir('pipelines/io')
endif
if builds_python
  subdir('python')
endif
if get_option('tests') and get_option('gstreamer')
  subdir('samples')
endif
if get_option('tests')
  subdir('tests')
endif
