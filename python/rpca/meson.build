# The module holds the library, so the package needs no librpca beside it and cannot meet one of another release.
native_module = python.extension_module(
  '_native',
  native_sources,
  cpp_args: '-DRPCA_VERSION="@0@"'.format(meson.project_version()),
  link_whole: [libcore, libkernels],
  link_args: '-Wl,--version-script=@0@'.format(meson.current_source_dir() / '../native/exports.map'),
  link_depends: '../native/exports.map',
  dependencies: [python.dependency(include_type: 'system'), pybind11_dep, core_deps, io_dep],
  install: true,
  subdir: 'rpca',
)

package_files = [
  '__init__.py',
  '_decompose.py',
  '_frames.py',
  '_mog2.py',
  '_native.pyi',
  '_options.py',
  '_plate.py',
  '_range_store.py',
  '_ranges.py',
  '_scan.py',
  '_subtractor.py',
  'py.typed',
  'sklearn.py',
]
python.install_sources(package_files, subdir: 'rpca')

# With these copies, PYTHONPATH=build/python finds the whole package.
python_package = [native_module]
foreach name : package_files
  python_package += import('fs').copyfile(name)
endforeach
alias_target('python-package', python_package)
