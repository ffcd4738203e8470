#!/usr/bin/python3
"""The review page in headless Chromium, opened from disk. Usage: page_test.py RPCA [TEST...]"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

RPCA = sys.argv.pop(1)
MARKUP = "</script><img src=x onerror=alert(1)> é"
DAY = 24 * 3600
MIDNIGHT = 1_798_761_600  # 1 January 2027


def film(path: Path, *codec: str) -> Path:
    """Someone crosses to the right from 5 s on, and back from 13 s on."""
    ground = np.kron(np.random.default_rng(1).integers(60, 120, (12, 20)), np.ones((8, 8)))
    frames = np.repeat(ground.astype(np.uint8)[None], 200, axis=0)
    for step in range(24):
        frames[50 + step, 50:86, 6 * step : 6 * step + 20] = 220
        frames[153 - step, 50:86, 6 * step : 6 * step + 20] = 220
    source = "-f rawvideo -pix_fmt gray -s 160x96 -r 10 -i - -f lavfi -i sine -shortest -g 10"
    command = ["ffmpeg", "-v", "error", *source.split(), "-pix_fmt", "yuv420p", *codec, str(path)]
    subprocess.run(command, input=frames.tobytes(), check=True)
    return path


class Page(unittest.TestCase):
    browser: Any
    scratch: Path
    video: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.video = film(
            cls.scratch / "yard.mp4", "-metadata", "creation_time=2026-06-01T14:30:00Z"
        )
        options: Any = webdriver.ChromeOptions()
        # Its sandbox needs rights that containers lack. No name resolves, so nothing leaves.
        for flag in "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--lang=en-US":
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        os.environ.update(TZ="UTC", no_proxy="localhost,127.0.0.1")
        cls.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver") or ""), options=options
        )
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.folder = self.scratch / f"{self.id()} #1 100%?"
        self.resize(1280, 900)
        self.browser.get_log("browser")

    def resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def watch(self, video: Path, *options: str) -> None:
        command = [RPCA, "watch", str(video), "--record", str(self.folder), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def wait(self, done: Callable[[], object]) -> None:
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: done())

    def run_script(self, expression: str) -> Any:
        return self.browser.execute_script(f"return {expression}")

    def texts(self, selector: str) -> list[str]:
        return list(
            self.run_script(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")
        )

    def click(self, selector: str, number: int = 0) -> None:
        self.browser.find_elements(By.CSS_SELECTOR, selector)[number].click()

    def expect_totals(self, start: str) -> None:
        self.wait(lambda: self.texts("#totals")[0].startswith(start))

    def open(self, totals: str) -> None:
        self.browser.get((self.folder / "index.html").as_uri())
        self.expect_totals(totals)

    def expect_playing(self, clip: str) -> None:
        self.wait(
            lambda: self.run_script(
                "video.played.length > 0 && video.played.end(0) > video.played.start(0) + 0.1"
            )
        )
        self.assertIn(clip, self.run_script("video.currentSrc"))
        self.assertEqual(self.run_script("video.videoWidth"), 160)
        self.assertGreater(self.run_script("video.webkitAudioDecodedByteCount"), 0)

    def invent(self, count: int) -> None:
        """So many events over 40 days, which all show the files of a real one."""
        self.watch(self.video, "--name", "yard", "--end", "9")
        data = self.folder / "index-data"
        real = json.loads((data / "events.yard.1.js").read_text().removeprefix("rpcaSheet(")[:-3])[
            0
        ]
        entries = [
            real
            | {"unix-time": MIDNIGHT + i * 40 * DAY / count, "camera": ["yard", "door"][i % 2]}
            | {"regions": ["drive"] if i % 5 == 0 else []}
            | {"crossings": [{"line": "gate", "direction": "up", "count": 2}] if i % 4 == 0 else []}
            for i in range(count)
        ]
        sheets = {f"events.all.{i}.js": entries[i : i + 250] for i in range(0, count, 250)}
        for name, part in sheets.items():
            (data / name).write_text(f"rpcaSheet({json.dumps(part)});\n")
        (data / "sheets.js").write_text(f"rpcaSheets({json.dumps(dict.fromkeys(sheets, '1'))});\n")

    def test_a_click_plays_the_clip_from_just_before_the_event(self) -> None:
        self.watch(self.video)
        self.open("2 events · 2 objects")
        self.assertEqual(self.texts("section h2")[0].split("2 events")[0], "Monday, June 1, 2026")
        self.assertEqual([text[:7] for text in self.texts(".card b")], ["2:30:13", "2:30:05"])
        self.wait(
            lambda: self.run_script("document.querySelector('.card img').naturalWidth") == 160
        )
        self.click(".card")
        self.expect_playing("00h00m13s.mp4")
        self.assertAlmostEqual(self.run_script("video.played.start(0)"), 2, delta=0.2)
        self.assertAlmostEqual(self.run_script("video.duration"), 8.4, delta=0.5)
        self.browser.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
        self.expect_playing("00h00m05s.mp4")
        self.browser.back()
        self.wait(lambda: not self.run_script("player.open"))
        self.assertEqual(len(self.texts(".card")), 2)
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertNotRegex((self.folder / "index.html").read_text(), r"https?:|//\w+\.\w")

    def test_webm_plays_and_a_codec_that_does_not_is_offered_for_saving(self) -> None:
        self.watch(
            film(self.scratch / "a.mkv", "-c:v", "libvpx", "-deadline", "realtime"), "--end", "9"
        )
        self.watch(
            film(self.scratch / "b.avi", "-c:v", "mjpeg", "-strict", "-1", "-q:v", "3"),
            "--end",
            "9",
        )
        self.open("2 events")
        self.assertEqual(self.texts(".card b"), ["0:05", "0:05"])
        self.click(".card")
        self.expect_playing(".webm")
        self.click("#next")
        self.wait(lambda: self.browser.find_element(By.ID, "unplayable").is_displayed())
        self.assertTrue(self.run_script("save.href").endswith("00h00m05s-2.mkv"))

    def test_after_a_kill_the_page_opens_and_the_clip_plays(self) -> None:
        stream = subprocess.check_output(
            ["ffmpeg", "-v", "error", "-i", self.video, *"-t 16 -c copy -f nut -".split()]
        )
        command = [RPCA, "watch", "-", "--record", str(self.folder), "--history", "3"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as rpca:
            self.addCleanup(rpca.kill)
            assert rpca.stdin
            rpca.stdin.write(stream)
            rpca.stdin.flush()
            sheet, clip = self.folder / "index-data/events..1.js", self.folder / "00h00m13s.mp4"
            try:
                self.wait(lambda: sheet.exists() and clip.name in sheet.read_text())
                self.wait(lambda: clip.read_bytes().count(b"moof") > 10)
            finally:
                rpca.kill()
        clip.write_bytes(clip.read_bytes()[:-100])  # as a power cut leaves it
        self.open("2 events")
        self.click(".card", 1)
        self.expect_playing(clip.name)

    def test_names_stay_text_and_cameras_share_the_page(self) -> None:
        self.watch(self.video, "--name", "door", "--end", "9")
        self.open("1 event")
        self.assertEqual(self.browser.title, "door")
        site = ["--regions", "<b>path: 0,0.4 1,0.4 1,1 0,1", "--lines", "<i>gate: 0.5,0 0.5,1"]
        self.watch(self.video, "--name", MARKUP, *site)
        self.expect_totals("3 events")  # without a reload
        self.assertEqual(self.texts("#by-camera .chip"), [f"{MARKUP}2", "door1"])
        self.assertEqual(self.texts("#by-region .chip"), ["<b>path2"])
        self.assertEqual(self.texts("#by-line .chip"), ["<i>gate← 1  → 1"])
        self.click("#by-camera .chip")
        self.expect_totals("2 events")
        self.click(".card")
        self.expect_playing("00h00m13s.mp4")
        self.assertIn(MARKUP, self.texts("#player-title")[0])
        self.assertEqual(self.texts("img[src=x], .chip b, .caption i"), [])
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_ten_thousand_events_are_counted_filtered_and_drawn_as_needed(self) -> None:
        self.invent(10_000)
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        self.open("10,000 events")
        metrics = self.browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        busy = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
        print(f"Opening 10,000 events took {busy:.2f} s of processor time.")
        self.assertLess(self.run_script("document.querySelectorAll('*').length"), 2000)
        drawn = len(self.texts(".card"))
        self.run_script("scrollTo(0, 1e6)")
        self.wait(lambda: len(self.texts(".card")) > drawn)
        self.run_script("scrollTo(0, 0)")
        self.assertEqual(self.texts("#by-line .chip"), ["gate↑ 5,000"])
        for selector, totals in [
            ("#by-region .chip", "2,000 events"),
            ("#by-line .chip", "500 events"),
            ("#days button", "12 events"),
            (".timeline button:enabled", "1 event "),
        ]:
            self.click(selector)
            self.expect_totals(totals)
        self.browser.refresh()
        self.expect_totals("1 event ")
        self.click("#totals a")
        self.expect_totals("10,000 events")

    def test_it_fits_a_phone(self) -> None:
        self.resize(360, 740)
        self.invent(400)
        self.open("400 events")
        self.assertEqual(self.run_script("document.documentElement.scrollWidth"), 360)
        self.click(".card")
        self.expect_playing(".mp4")
        for control in self.browser.find_elements(By.CSS_SELECTOR, ".actions > *, #close"):
            box = control.rect
            self.assertGreaterEqual(min(box["width"], box["height"]), 44)
            self.assertLessEqual(box["x"] + box["width"], 360)

    def test_an_empty_folder_says_so(self) -> None:
        self.watch(self.video, "--end", "3")
        self.open("")
        self.wait(lambda: self.texts("#empty")[0].startswith("Nothing yet"))
        self.assertEqual(self.browser.get_log("browser"), [])


if __name__ == "__main__":
    unittest.main()
