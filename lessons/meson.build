# Each step is a program, or the library of its main.py. A lesson's own is built by default.
emulator_programs = []
lesson_programs = []
gpu_programs = []
foreach step : steps
  common = {
    'target_type': step['is_library'] ? 'shared_module' : 'executable',
    'name_prefix': '',
    'build_by_default': step['lesson'] != '',
    'install': step['lesson'] != '' and not step['is_library'],
  }
  emulator_programs += build_target(
    step['program'],
    emulate.process(meson.project_source_root() / step['folder'] / 'main.cu', extra_args: step['options']),
    name_suffix: 'emulator',
    dependencies: step['is_library'] ? shared_emulator_dep : emulator_dep,
    kwargs: common,
  )
  lesson_programs += step['lesson'] != '' ? emulator_programs[-1] : []
  if gpu_has[step['needs']]
    gpu_programs += build_target(
      step['program'],
      '..' / step['folder'] / 'main.cu',
      name_suffix: 'gpu',
      dependencies: gpu_dep,
      kwargs: common,
    )
  endif
endforeach
