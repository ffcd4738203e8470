# A sanitized library cannot be linked as a user would link it.
if get_option('b_sanitize') == 'none'
  test(
    'uninstalled',
    find_program('uninstalled.sh'),
    args: [meson.project_build_root(), cxx.cmd_array()],
    depends: librpca,
    timeout: 120,
  )
endif
