# order.txt names the lessons, one folder a line. Everything else takes its list from there.
lessons = fs.read('order.txt').split()

# From lesson 08 on, the CPU's side uses OpenMP.
emulator_openmp_dep = declare_dependency(link_args: '-fopenmp')
if have_cuda
  gpu_openmp_dep = declare_dependency(compile_args: '-Xcompiler=-fopenmp', link_args: '-lgomp')
endif

emulator_programs = []
gpu_programs = []
foreach lesson : lessons
  emulator_programs += executable(
    lesson + '.emulator',
    emulate.process(lesson / 'main.cu', extra_args: '-fopenmp'),
    dependencies: [emulator_dep, emulator_openmp_dep],
    install: true,
  )
  if have_cuda
    gpu_programs += executable(
      lesson + '.gpu',
      lesson / 'main.cu',
      include_directories: root_include,
      dependencies: gpu_openmp_dep,
      install: true,
    )
  endif
endforeach
