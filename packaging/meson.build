install_subdir('../core/include/rpca', install_dir: get_option('includedir'))

# The headers use none of the library's own dependencies, so its users need none of them. Given the library
# itself, Meson would require them all, so the places in the build folder are named here too.
import('pkgconfig').generate(
  name: 'rpca',
  description: 'Background subtraction and robust PCA',
  extra_cflags: '-I${headers}',
  libraries: ['-L${objects}', '-lrpca'],
  variables: {'headers': '${includedir}', 'objects': '${libdir}'},
  uninstalled_variables: {'headers': '${srcdir}/core/include', 'objects': '${prefix}/core'},
)

prefix = get_option('prefix')
library_rpath = prefix == '/usr' ? '' : prefix / get_option('libdir')

# GStreamer does not look under /usr/local, so there the plugin alone goes among the system's.
plugin_install_dir = get_option('libdir') / 'gstreamer-1.0'
if get_option('gstreamer') and prefix == '/usr/local'
  plugin_install_dir = dependency('gstreamer-1.0').get_variable('pluginsdir')
endif
