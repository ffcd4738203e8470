# Reads and writes video. It knows nothing of GStreamer, flags or the console, so that any front end can link it.
io_deps = [rpca_dep, threads_dep, fmt_dep, opencv_dep, dependency('libtiff-4', include_type: 'system')]
foreach name : ['libavcodec', 'libavdevice', 'libavformat', 'libavutil', 'libswresample', 'libswscale']
  io_deps += dependency(name, include_type: 'system')
endforeach

libio = static_library(
  'io',
  files(
    'feed/feeder.cpp',
    'frames/alpha.cpp',
    'frames/convert.cpp',
    'frames/ffmpeg_log.cpp',
    'frames/orientation.cpp',
    'frames/tiff.cpp',
    'frames/tiff_pages.cpp',
    'frames/tiff_writer.cpp',
    'frames/tone_map.cpp',
    'frames/values.cpp',
    'frames/video_frame.cpp',
    'read/address.cpp',
    'read/archive.cpp',
    'read/camera.cpp',
    'read/camera_clock.cpp',
    'read/camera_link.cpp',
    'read/connection.cpp',
    'read/damage_check.cpp',
    'read/decoder.cpp',
    'read/demuxer.cpp',
    'read/images.cpp',
    'read/inbox.cpp',
    'read/jpeg_cutter.cpp',
    'read/listing.cpp',
    'read/loss_watch.cpp',
    'read/names.cpp',
    'read/packet_copier.cpp',
    'read/reader.cpp',
    'read/tls_tunnel.cpp',
    'read/two_streams.cpp',
    'read/video_file.cpp',
    'write/file_kinds.cpp',
    'write/mask_coder.cpp',
    'write/muxer.cpp',
    'write/sound_track.cpp',
    'write/video_track.cpp',
    'write/writer.cpp',
  ),
  include_directories: '..',
  dependencies: io_deps,
  pic: true,
)
io_dep = declare_dependency(link_with: libio, include_directories: '..', dependencies: io_deps)
