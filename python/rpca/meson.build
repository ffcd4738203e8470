# Under /usr/local, Meson 1.0 picks a folder that Debian's Python does not search.
asks_python = get_option('prefix') == '/usr/local' and not get_option('wheel')
destination = {'subdir': 'rpca'}
if asks_python
  site = run_command(python, '-c', 'import sysconfig; print(sysconfig.get_path("platlib"))', check: true)
  destination = {'install_dir': site.stdout().strip() / 'rpca'}
endif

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
  kwargs: destination,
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
if asks_python
  install_data(package_files, kwargs: destination)
else
  python.install_sources(package_files, kwargs: destination)
endif

# With these copies, PYTHONPATH=build/python finds the whole package.
python_package = [native_module]
foreach name : package_files
  python_package += import('fs').copyfile(name)
endforeach
alias_target('python-package', python_package)
