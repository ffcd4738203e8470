python = import('python').find_installation(pure: false)

native_sources = files(
  'native/convert.cpp',
  'native/joiner.cpp',
  'native/module.cpp',
  'native/range.cpp',
  'native/scan.cpp',
  'native/solver.cpp',
  'native/subtractor.cpp',
)

subdir('rpca')
