# Each step is a program. Those that are a lesson's own are installed.
emulator_programs = []
gpu_programs = []
foreach step : steps
  emulator_programs += executable(
    step['program'] + '.emulator',
    emulate.process(meson.project_source_root() / step['folder'] / 'main.cu', extra_args: '--timed'),
    dependencies: emulator_dep,
    install: step['lesson'] != '',
  )
  if have_cuda
    gpu_programs += executable(
      step['program'] + '.gpu',
      '..' / step['folder'] / 'main.cu',
      dependencies: gpu_dep,
      install: step['lesson'] != '',
    )
  endif
endforeach
