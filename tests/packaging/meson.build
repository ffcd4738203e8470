# A sanitized library cannot be linked as a user would link it.
if get_option('b_sanitize') == 'none'
  test(
    'uninstalled',
    find_program('uninstalled.sh'),
    args: [meson.project_build_root(), cxx.cmd_array(), get_option('cpp_link_args')],
    depends: librpca,
    timeout: 120,
  )
endif
