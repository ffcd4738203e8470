service_data_dir = get_option('prefix') / get_option('datadir') / 'rpca'

configure_file(
  input: 'rpca@.service.in',
  output: 'rpca@.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir'), 'datadir': service_data_dir},
  install_dir: 'lib/systemd/system',
)
install_data('rpca.conf', install_dir: 'lib/sysusers.d')
install_data('service.toml', install_dir: service_data_dir)
