"""Stands in front of an RTSP or HTTP test camera, and gives it the habits of real ones.

It prints "ready", then each request's first line, and what else a test may want to count.
"""

import argparse
import contextlib
import hashlib
import re
import select
import socket
import ssl
import threading
import time
from pathlib import Path

REALM, NONCE = "camera", "5f2a09c1"


def say(line: str) -> None:
    print(f"{line}\n", end="", flush=True)


def is_admitted(request: str, options: argparse.Namespace) -> bool:
    """By RFC 7616, with qop=auth. The password is read each time, so that a test can change it."""
    header = re.search(r"^Authorization: (.*)", request, re.MULTILINE)
    if not header:
        return False
    fields = {
        name: value.strip('"') for name, value in re.findall(r'(\w+)=("[^"]*"|\w+)', header[1])
    }

    def digest(*parts: str) -> str:
        return hashlib.new(options.digest.replace("-", ""), ":".join(parts).encode()).hexdigest()

    secret = digest("admin", REALM, options.password_file.read_text())
    resource = digest(request.split()[0], fields.get("uri", ""))
    wanted = digest(secret, NONCE, fields.get("nc", ""), fields.get("cnonce", ""), "auth", resource)
    if fields.get("response") != wanted:
        say("failed login")
    return fields.get("response") == wanted


def challenge(request: str, algorithm: str) -> bytes:
    protocol = request.split()[2]
    number = "".join(re.findall(r"CSeq: \d+\r\n", request))
    demand = f'Digest realm="{REALM}", qop="auth", nonce="{NONCE}", algorithm={algorithm}'
    headers = f"{number}WWW-Authenticate: {demand}\r\nContent-Length: 0\r\n"
    return f"{protocol} 401 Unauthorized\r\n{headers}\r\n".encode()


class Visit:
    def __init__(self, client: socket.socket, options: argparse.Namespace) -> None:
        self.client, self.options = client, options
        self.camera = socket.create_connection(("127.0.0.1", options.camera))
        self.requests = self.answers = b""
        self.began = self.last_request = self.last_burst = time.monotonic()
        self.video_packets = 0

    def run(self) -> None:
        with self.camera:
            while not 0 < self.options.session < time.monotonic() - self.last_request:
                for peer in select.select([self.client, self.camera], [], [], 0.02)[0]:
                    data = peer.recv(1 << 16)
                    if peer is self.client:
                        self.requests += data
                    else:
                        self.answers += data
                    self.pass_requests()
                    self.pass_answers()
                    if not data:
                        return
            say("session expired")

    def pass_requests(self) -> None:
        while message := first_message(self.requests):
            self.requests = self.requests[len(message) :]
            if message.startswith(b"$"):
                continue
            request = message.decode()
            say(request.splitlines()[0])
            self.last_request = time.monotonic()
            if self.options.digest and not is_admitted(request, self.options):
                self.client.sendall(challenge(request, self.options.digest))
            else:
                self.camera.sendall(message)

    def pass_answers(self) -> None:
        if self.options.session or self.options.lose:
            while message := first_message(self.answers):
                self.answers = self.answers[len(message) :]
                self.client.sendall(self.changed(message))
            return
        now = time.monotonic()
        if (
            now - self.last_burst >= self.options.bursts
            and not 0 < now - self.began - 1 < self.options.stall
        ):
            self.client.sendall(self.answers)
            self.answers, self.last_burst = b"", now

    def changed(self, message: bytes) -> bytes:
        if message.startswith(b"$\0"):
            self.video_packets += 1
            return b"" if self.video_packets == self.options.lose else message
        if not self.options.session:
            return message
        return re.sub(
            rb"(Session: [^;\r]+)[^\r]*", rb"\1;timeout=%d" % (self.options.session // 2), message
        )


def first_message(data: bytes) -> bytes:
    """A request, an answer or an interleaved packet. Empty if it is not whole yet."""
    if data.startswith(b"$"):
        size = 4 + int.from_bytes(data[2:4], "big")
    else:
        head, end, _ = data.partition(b"\r\n\r\n")
        body = re.search(rb"Content-Length: (\d+)", head)
        size = len(head) + 4 + (int(body[1]) if body and end else 0)
    return data[:size] if size <= len(data) else b""


def serve(client: socket.socket, options: argparse.Namespace) -> None:
    with contextlib.suppress(OSError):
        if options.tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(options.tls / "certificate", options.tls / "key")
            client = context.wrap_socket(client, server_side=True)
        Visit(client, options).run()
    client.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("camera", type=int, help="the camera's port")
    parser.add_argument("--digest", choices=["MD5", "SHA-256"])
    parser.add_argument("--password-file", type=Path)
    parser.add_argument("--tls", type=Path, help="a folder with the files certificate and key")
    parser.add_argument(
        "--session", type=int, default=0, help="seconds without a request after which RTSP hangs up"
    )
    parser.add_argument(
        "--lose", type=int, default=0, help="the number of the RTP packet to leave out"
    )
    parser.add_argument("--bursts", type=float, default=0, help="seconds between deliveries")
    parser.add_argument(
        "--stall", type=float, default=0, help="seconds to hold all back for, after the first"
    )
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", options.port)) as listener:
        say("ready")
        while True:
            threading.Thread(
                target=serve, args=(listener.accept()[0], options), daemon=True
            ).start()


if __name__ == "__main__":
    main()
