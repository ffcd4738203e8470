python = import('python').find_installation(pure: false)

native_sources = files(
  'native/convert.cpp',
  'native/module.cpp',
  'native/solver.cpp',
  'native/subtractor.cpp',
)

subdir('rpca')
