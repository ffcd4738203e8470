test(
  'storage',
  executable(
    'storage-test',
    files('exif_test.cpp', 'model_file_test.cpp'),
    cpp_args: '-DRPCA_VERSION_1_MODEL="@0@"'.format(meson.current_source_dir() / 'version-1.model'),
    dependencies: [rpca_dep, gtest_dep, dependency('zlib')],
    override_options: test_options,
  ),
)
