# The review page is one file, so that it can be replaced in one step.
fs = import('fs')
review_html = fs.read('review/page.html')
foreach part : ['page.css', 'page.js']
  review_html = review_html.replace('/* @0@ */\n'.format(part), fs.read('review' / part))
endforeach

watch_sources = files(
  'alerts/home_assistant.cpp',
  'alerts/hook.cpp',
  'alerts/mqtt.cpp',
  'alerts/mqtt_client.cpp',
  'announcer.cpp',
  'camera_id.cpp',
  'chronicle.cpp',
  'record/clip.cpp',
  'record/clip_muxer.cpp',
  'record/container.cpp',
  'record/recorder.cpp',
  'record/still.cpp',
  'record/torn_end.cpp',
  'reporter.cpp',
  'review/catalogue.cpp',
  'watch_command.cpp',
  'watch_flags.cpp',
)
watch_sources += configure_file(input: 'review/page.cpp.in', output: 'page.cpp', configuration: {'PAGE': review_html})

watch_deps = [dependency('libmosquitto', include_type: 'system'), dependency('nlohmann_json', include_type: 'system')]
