#!/usr/bin/python3
"""Six 720p cameras that record and raise alerts: are frames lost, and how soon do alerts come?

    tests/benchmarks/six_cameras.py [RPCA [CAMERAS]]

It takes a minute, and exits with 1 if a frame or a visit is lost or an alert takes a second. The
cameras, the broker and the commands share two cores. All cameras see the visitor at the same time.
"""

import csv
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
FPS = 25
LOOP_SECONDS = 10
VISIT = (6, 8)  # seconds into each loop
LOOPS = 4


def film(folder: Path) -> list[bytes]:
    """A yard with sensor noise, at 3 Mbit/s, in which something of a person's size appears."""
    scene = (
        f"trim=end_frame=1,scale=1280:720,loop=-1:1,setpts=N/{FPS}/TB[yard];"
        f"testsrc2=s=70x170:r={FPS}[visitor];[yard][visitor]overlay=x='200+250*(t-{VISIT[0]})':y=400"
        f":enable='gte(n,{VISIT[0] * FPS})*lt(n,{VISIT[1] * FPS})',noise=alls=4:allf=t"
    )
    source = ["-i", str(ROOT / "samples/campus.mp4"), "-filter_complex", scene]
    codec = f"-r {FPS} -t {LOOP_SECONDS} -c:v libx264 -preset veryfast -b:v 3M -bf 0 -g {2 * FPS}"
    output = ["-sc_threshold", "0", "-f", "image2", str(folder / "%04d.h264")]
    subprocess.run(["ffmpeg", "-v", "error", *source, *codec.split(), *output], check=True)
    return [path.read_bytes() for path in sorted(folder.glob("*.h264"))]


class Camera:
    """An RTSP server on 127.0.0.1 with H.264 and G.711, which notes when each visit begins."""

    def __init__(self, frames: list[bytes]) -> None:
        Gst.init(None)
        self.frames = frames
        self.visits: list[float] = []
        self.done = threading.Event()
        factory = GstRtspServer.RTSPMediaFactory()
        factory.set_shared(True)
        factory.set_launch(
            "( appsrc name=sensor is-live=true format=time caps=video/x-h264,alignment=au,"
            "stream-format=byte-stream ! rtph264pay name=pay0 audiotestsrc is-live=true "
            "samplesperbuffer=320 ! audio/x-raw,rate=8000 ! alawenc ! rtppcmapay name=pay1 )"
        )
        factory.connect("media-configure", self.start)
        self.server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
        self.server.get_mount_points().add_factory("/video", factory)
        self.server.attach(None)
        self.address = f"rtsp://127.0.0.1:{self.server.get_bound_port()}/video"
        threading.Thread(target=GLib.MainLoop().run, daemon=True).start()

    def start(self, _factory: Any, media: Any) -> None:
        sensor = media.get_element().get_by_name("sensor")
        threading.Thread(target=self.send, args=[sensor], daemon=True).start()

    def send(self, sensor: Any) -> None:
        while sensor.get_clock() is None:
            time.sleep(0.01)
        start = time.time()
        first_stamp = sensor.get_clock().get_time() - sensor.get_base_time()
        for number in range(LOOPS * len(self.frames) + 3 * FPS):
            due = start + number / FPS
            time.sleep(max(due - time.time(), 0))
            if number % len(self.frames) == VISIT[0] * FPS:
                self.visits.append(due)
            buffer = Gst.Buffer.new_wrapped(self.frames[number % len(self.frames)])
            buffer.pts = first_stamp + number * Gst.SECOND // FPS
            sensor.emit("push-buffer", buffer)
        self.done.set()


def spawn(stack: ExitStack, command: list[str], output: Path) -> subprocess.Popen[bytes]:
    process = stack.enter_context(
        subprocess.Popen(command, stdout=stack.enter_context(output.open("w")))
    )
    stack.callback(process.terminate)
    return process


def start_broker(stack: ExitStack, folder: Path) -> int:
    """Its subscriber writes each event with the time at which it came."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    settings = folder / "broker.conf"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n")
    spawn(
        stack,
        [shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", str(settings)],
        folder / "broker",
    )
    time.sleep(1)
    subscriber = f"mosquitto_sub -h 127.0.0.1 -p {port} -t rpca/+/event -F".split()
    spawn(stack, [*subscriber, "%U %p"], folder / "mqtt")
    return port


def delays(log: Path, visits: list[float]) -> list[float]:
    """From the visit before it to each motion-start."""
    lines = [line.split(" ", 1) for line in log.read_text().splitlines()]
    times = [float(at) for at, event in lines if json.loads(event)["event"] == "motion-start"]
    return [at - max((visit for visit in visits if visit < at), default=0) for at in times]


def unexamined_frames(tracks: Path) -> int:
    """Up to the last visit. Rows count the frames that were examined, and times those sent."""
    rows = list(csv.DictReader(tracks.read_text().splitlines()))
    return round(float(rows[-1]["time"]) * FPS) + 1 - int(rows[-1]["frame"])


def unrecorded_frames(clip: Path) -> int:
    probe = "ffprobe -v error -select_streams v -show_entries packet=pts_time -of csv=p=0".split()
    times = [float(line) for line in subprocess.check_output([*probe, clip]).split()]
    return round((max(times) - min(times)) * FPS) + 1 - len(times)


def main(rpca: str = str(ROOT / "build/pipelines/rpca"), cameras: str = "6") -> bool:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    names = [f"camera{number}" for number in range(int(cameras))]
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        camera = Camera(film(folder))
        port = start_broker(stack, folder)
        hook = f'printf "%s %s\\n" "$(date +%s.%N)" "$(cat)" >> {folder}/hook'
        shared = [
            "--record",
            f"{folder}/clips",
            "--mqtt",
            f"mqtt://127.0.0.1:{port}",
            "--on-event",
            hook,
        ]
        start = time.time()
        commands = []
        for name in names:
            own = ["--name", name, "--tracks", f"{folder}/{name}.csv"]
            commands.append(
                spawn(stack, [rpca, "watch", camera.address, *shared, *own], folder / name)
            )
        camera.done.wait(2 * LOOPS * LOOP_SECONDS)
        for command in commands:
            command.terminate()
        usages = [os.wait4(command.pid, 0)[2] for command in commands]
        cores = sum(usage.ru_utime + usage.ru_stime for usage in usages) / (time.time() - start)

        clips = list(folder.glob("clips/*.mp4"))
        unexamined = sum(unexamined_frames(folder / f"{name}.csv") for name in names)
        unrecorded = sum(map(unrecorded_frames, clips))
        memory = max(usage.ru_maxrss for usage in usages) >> 10
        print(f"{len(names)} cameras: {cores:.2f} cores in all, up to {memory} MiB each")
        print(f"{len(clips)} clips of {len(names) * LOOPS} visits")
        print(f"{unexamined} frames not examined, {unrecorded} missing from clips")
        passed = len(clips) == len(names) * LOOPS and unexamined == unrecorded == 0
        for receiver in "hook", "mqtt":
            times = delays(folder / receiver, camera.visits)
            spread = f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
            print(f"{receiver}: {len(times)} alerts, {spread}")
            passed &= len(times) == len(clips) and max(times) < 1
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
