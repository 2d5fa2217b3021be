"""Reading a page as a browser would."""

import html
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

MARKUP = "<img src=x onerror=alert(1)> & $\\frac{a$ {{7*7}}"
A4_PX = round((210 - 2 * 12) / 25.4 * 96)  # within the page's margins
MEASURE = """<iframe src="PAGE" style="border: 0; width: WIDTHpx; height: 900px" onload="
  const page = this.contentDocument, cells = page.querySelectorAll('CELLS');
  const boxes = [...cells].map(cell => {
    const range = page.createRange();
    range.selectNodeContents(cell);
    const text = range.getBoundingClientRect(), box = cell.getBoundingClientRect();
    return [text.left, text.right, box.right, text.height];
  });
  document.body.textContent = JSON.stringify([page.documentElement.scrollWidth, boxes]);
"></iframe>"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.words, self.rows = set(), [], [], []
        self.labels = []  # the text in its figures
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "xlink:href", "src")]
        assert not any("nan" in value for name, value in attrs if name == "d")
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self.words.append(data)
        if self.lasttag == "text":
            self.labels.append(data)
        if self.lasttag in ("td", "th") and data.strip():
            self.rows[-1].append(data)

    @property
    def is_inert(self):
        """It loads nothing and runs nothing."""
        active = self.tags & {"script", "img", "link", "iframe", "object"}
        return not active and all(link.startswith("#") for link in self.links)


def chromium(folder, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--disable-quic"]
    flags += [f"--user-data-dir={folder / 'profile'}", "--allow-file-access-from-files"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [program, *flags, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def text_boxes(path, cells, medium, width):
    """The page's width, and for each of the `cells`: its text's edges, its own, and its height."""
    if medium == "print":  # no script runs on a printout, so its rules are put on the screen
        text = path.read_text(encoding="utf-8").replace("@media screen", "@media speech")
        path.write_text(text.replace("@media print", "@media screen"), encoding="utf-8")
    script = MEASURE.replace("WIDTH", str(width)).replace("CELLS", cells)
    (frame := path.with_name("frame.html")).write_text(script.replace("PAGE", path.name))
    dom = chromium(path.parent, "--dump-dom", frame.as_uri())
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
