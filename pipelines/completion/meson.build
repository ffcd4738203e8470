# In a folder of its own because bash looks the script up by the command's name, which the command has taken above.
custom_target(
  output: 'rpca',
  command: [rpca_command, '--bash-completion'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
