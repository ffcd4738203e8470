test(
  'solvers',
  executable(
    'solvers-test',
    files('dense_test.cpp', 'npy_test.cpp', 'oracle.cpp', 'problems.cpp', 'solver_test.cpp', 'window_test.cpp', 'wrpca_test.cpp'),
    dependencies: [rpca_internal_dep, gtest_dep],
    override_options: test_options,
  ),
  timeout: 300,
)
