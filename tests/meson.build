gtest_dep = dependency('gtest', main: true, include_type: 'system')

# Test code is many lines that run once: compiling it quickly matters more than running it quickly.
# Most of that time goes on headers, which a few files at a time share.
test_options = ['optimization=0', 'unity=on']

test_includes = include_directories('.')

test_env = environment()
test_env.set('GST_PLUGIN_PATH', meson.project_build_root() / 'plugins')
test_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')

subdir('support')
subdir('core/engine')
subdir('core/kernels')
subdir('core/options')
subdir('core/solvers')
subdir('core/storage')
subdir('core/objects')

if not get_option('gstreamer')
  subdir_done()
endif

# The plugin's parts, for tests that use them directly. Elements always come from the plugin itself.
plugin_parts_dep = declare_dependency(
  link_with: static_library('plugin-parts', objects: gstrpca_plugin.extract_all_objects(recursive: false)),
  include_directories: '..',
  dependencies: plugin_deps,
)

subdir('opencv')
subdir('packaging')
subdir('pipelines')
subdir('samples')
subdir('benchmarks')
subdir('fuzz')
subdir('plugins')
if builds_python
  subdir('python')
  subdir('benchmarks/python')
endif
