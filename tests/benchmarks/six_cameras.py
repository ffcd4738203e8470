#!/usr/bin/python3
"""Six 720p cameras that record and raise alerts: are frames lost, and how soon do alerts come?

    tests/benchmarks/six_cameras.py [RPCA [CAMERAS]]

It takes a minute, and exits with 1 if a frame or a visit is lost or an alert takes a second. The
cameras, the broker and the commands share two cores. All see the visitor at once.
"""

import csv
import json
import os
import re
import shutil
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FPS = 25
LOOP_SECONDS = 10
VISIT = (6, 8)  # seconds into each loop
LOOPS = 4
SECONDS = LOOPS * LOOP_SECONDS + 3
PACKET_BYTES = 1400
DESCRIPTION = (
    "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"
    "a=control:video\r\nm=audio 0 RTP/AVP 8\r\na=control:sound\r\n"
)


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


def payloads(frame: bytes) -> Iterator[bytes]:
    """One frame's NAL units for RTP, with the long ones in fragments (RFC 6184)."""
    for unit in re.split(b"\0?\0\0\1", frame)[1:]:
        if len(unit) <= PACKET_BYTES:
            yield unit
            continue
        for at in range(1, len(unit), PACKET_BYTES):
            ends = 0x80 * (at == 1) | 0x40 * (at + PACKET_BYTES >= len(unit))
            yield bytes([unit[0] & 0xE0 | 28, ends | unit[0] & 0x1F]) + unit[at : at + PACKET_BYTES]


class Camera:
    """RTSP on 127.0.0.1 for one client, with H.264 and G.711. It takes little of the two cores."""

    def __init__(self, frames: list[list[bytes]]) -> None:
        self.frames = frames
        self.visits: list[float] = []
        self.sent = [0, 0]  # packets of video and of sound
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"rtsp://127.0.0.1:{self.listener.getsockname()[1]}/video"
        self.done = threading.Event()
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self) -> None:
        self.client = self.listener.accept()[0]
        self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        request = ""
        while not request.startswith("PLAY"):
            request = self.client.recv(4096).decode()
            echoed = "".join(re.findall(r"(?:CSeq|Transport): .*\n", request))
            body = DESCRIPTION if request.startswith("DESCRIBE") else ""
            head = f"RTSP/1.0 200 OK\r\n{echoed}Session: 1;timeout=600\r\n"
            self.client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        start = time.time()
        self.visits = [start + loop * LOOP_SECONDS + VISIT[0] for loop in range(LOOPS)]
        for number in range(SECONDS * FPS):
            time.sleep(max(start + number / FPS - time.time(), 0))
            *parts, last = self.frames[number % len(self.frames)]
            packets = [self.packet(0, 96, number * 90000 // FPS, part) for part in parts]
            packets.append(self.packet(0, 96 | 0x80, number * 90000 // FPS, last))
            packets.append(self.packet(1, 8, number * 8000 // FPS, os.urandom(8000 // FPS)))
            self.client.sendall(b"".join(packets))
        self.done.set()

    def packet(self, track: int, kind: int, stamp: int, payload: bytes) -> bytes:
        self.sent[track] += 1
        head = struct.pack("!BBHII", 0x80, kind, self.sent[track] % 65536, stamp, track + 1)
        return struct.pack("!cBH", b"$", 2 * track, len(head) + len(payload)) + head + payload


def spawn(stack: ExitStack, command: list[str], output: Path) -> subprocess.Popen[bytes]:
    process = stack.enter_context(
        subprocess.Popen(command, stdout=stack.enter_context(output.open("w")))
    )
    stack.callback(process.kill)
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


def delays(log: Path, cameras: dict[str, Camera]) -> list[float]:
    """From the visit before it to each motion-start."""
    result = []
    for line in log.read_text().splitlines():
        stamp, text = line.split(" ", 1)
        heard, event = float(stamp), json.loads(text)
        if event["event"] == "motion-start":
            visits = cameras[event["name"]].visits
            result.append(heard - max((visit for visit in visits if visit < heard), default=0))
    return result


def unexamined_frames(tracks: Path) -> int:
    """From the first visit to the last. A row's number counts only frames that were examined."""
    first, *_, last = csv.DictReader(tracks.read_text().splitlines())
    sent = round((float(last["time"]) - float(first["time"])) * FPS)
    return sent - (int(last["frame"]) - int(first["frame"]))


def unrecorded_frames(clip: Path) -> int:
    probe = "ffprobe -v error -select_streams v -show_entries packet=pts_time -of csv=p=0".split()
    times = [float(line) for line in subprocess.check_output([*probe, clip]).split()]
    return round((max(times) - min(times)) * FPS) + 1 - len(times)


def main(rpca: str = str(ROOT / "build/pipelines/rpca"), count: str = "6") -> bool:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    names = [f"camera{number}" for number in range(int(count))]
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        frames = [list(payloads(frame)) for frame in film(folder)]
        cameras = {name: Camera(frames) for name in names}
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
        commands = []
        for name, camera in cameras.items():
            own = ["--name", name, "--tracks", f"{folder}/{name}.csv"]
            commands.append(
                spawn(stack, [rpca, "watch", camera.address, *shared, *own], folder / name)
            )
        if not all(camera.done.wait(SECONDS + 20) for camera in cameras.values()):
            sys.exit("a camera was not watched")
        for command in commands:
            if command.poll() is not None:
                sys.exit("a command ended early")
            command.terminate()
        usages = [os.wait4(command.pid, 0)[2] for command in commands]
        cores = sum(usage.ru_utime + usage.ru_stime for usage in usages) / SECONDS

        clips = list(folder.glob("clips/*.mp4"))
        unexamined = sum(unexamined_frames(folder / f"{name}.csv") for name in names)
        unrecorded = sum(map(unrecorded_frames, clips))
        memory = max(usage.ru_maxrss for usage in usages) >> 10
        print(f"{len(names)} cameras: {cores:.2f} cores in all, up to {memory} MiB each")
        print(f"{len(clips)} clips of {len(names) * LOOPS} visits")
        print(f"{unexamined} frames not examined, {unrecorded} missing from clips")
        passed = len(clips) == len(names) * LOOPS and unexamined == unrecorded == 0
        for receiver in "hook", "mqtt":
            times = delays(folder / receiver, cameras)
            spread = f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
            print(f"{receiver}: {len(times)} alerts, {spread}")
            passed &= len(times) == len(clips) and max(times) < 1
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
