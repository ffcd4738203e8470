core_sources += files(
  'arpca.cpp',
  'checks.cpp',
  'column_space.cpp',
  'consensus.cpp',
  'lrr.cpp',
  'pcps.cpp',
  'problem.cpp',
  'pursuit.cpp',
  'rpcag.cpp',
  'rpom.cpp',
  'solver.cpp',
  'window_solver.cpp',
)
