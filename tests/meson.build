subdir('support')
subdir('lessons')
subdir('emulator')
subdir('course')
