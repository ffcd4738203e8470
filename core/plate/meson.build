core_sources += files('empty_scene.cpp', 'survey.cpp')
