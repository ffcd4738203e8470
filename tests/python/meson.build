python_env = environment()
python_env.set('PYTHONPATH', meson.project_build_root() / 'python')
python_env.set('PYTHONDONTWRITEBYTECODE', '1')
python_env.set('RPCA_COMMAND', rpca_command.full_path())

test(
  'python',
  python,
  args: ['-m', 'pytest', '-q', '-rpfEs', '-p', 'no:cacheprovider', meson.current_source_dir()],
  depends: [python_package, rpca_command],
  env: python_env,
  timeout: 600,
)
