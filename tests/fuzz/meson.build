# Only run.sh builds these. They are always declared, so that clang-tidy sees them.
foreach name : ['media', 'model', 'npy', 'zones']
  executable(
    'fuzz-' + name,
    name + '.cpp',
    dependencies: [io_dep, dependency('zlib')],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
