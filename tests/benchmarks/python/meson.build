apply_timer = executable(
  'apply-timer',
  'apply_timer.cpp',
  dependencies: [rpca_dep, opencv_dep],
  build_by_default: false,
)
alias_target('python-benchmarks', apply_timer, python_package, rpca_command)
