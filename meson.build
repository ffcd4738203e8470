project(
  'gst-rpca',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'b_ndebug=true', 'warning_level=2'],
)

threads_dep = dependency('threads')
tbb_dep = dependency('tbb', include_type: 'system')
fmt_dep = dependency('fmt', include_type: 'system')

# Loops over pixels run fifty times slower under TSan, and it is their callers that share the work out.
pixel_loop_args = get_option('b_sanitize') == 'thread' ? ['-fno-sanitize=thread'] : []

subdir('core')
subdir('packaging')
if get_option('gstreamer')
  subdir('plugins')
  subdir('pipelines')
endif
if get_option('tests') and get_option('gstreamer')
  subdir('samples')
endif
if get_option('tests')
  subdir('tests')
endif
