test(
  'options',
  executable('options-test', 'options_test.cpp', dependencies: [gtest_dep, rpca_internal_dep], override_options: test_options),
)

options_page = executable('options-page', 'options_page.cpp', dependencies: [rpca_dep, fmt_dep], override_options: test_options)
printed_page = custom_target(output: 'options.md', command: options_page, capture: true, build_by_default: true)
test('options-page-is-current', find_program('diff'), args: ['-u', files('../../../docs/options.md'), printed_page])
