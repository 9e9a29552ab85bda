# Each step is a program. Those that are a lesson's own are built by default, and installed.
emulator_programs = []
lesson_programs = []
gpu_programs = []
foreach step : steps
  emulator_programs += executable(
    step['program'] + '.emulator',
    emulate.process(meson.project_source_root() / step['folder'] / 'main.cu', extra_args: step['options']),
    dependencies: emulator_dep,
    build_by_default: step['lesson'] != '',
    install: step['lesson'] != '',
  )
  lesson_programs += step['lesson'] != '' ? emulator_programs[-1] : []
  if have_cuda
    gpu_programs += executable(
      step['program'] + '.gpu',
      '..' / step['folder'] / 'main.cu',
      dependencies: gpu_dep,
      build_by_default: step['lesson'] != '',
      install: step['lesson'] != '',
    )
  endif
endforeach
