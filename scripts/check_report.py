"""Open a report in headless Chromium, wide and narrow, and fail on whatever a reader would trip over.

    python scripts/check_report.py REPORT.html [--screenshots FOLDER]

It fails on console errors, on any request beyond the page itself, and on content that overflows or is cut
off, in the page or in a figure. A table that scrolls sideways is not cut off. Needs Linux or macOS.
"""

import argparse
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WIDTHS = {"wide": 1280, "narrow": 375}
TILE = 2000  # pixels of the page in one screenshot
PATIENCE = 120  # seconds
NAMES = ["chromium", "chromium-browser", "google-chrome"]
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
INSPECT = """(async () => {
  const faults = [], page = document.documentElement;
  const name = (e) => `<${e.localName}> ${(e.alt || e.textContent).trim().slice(0, 50)}`;
  document.querySelectorAll("details").forEach((e) => (e.open = true));
  if (page.scrollWidth > page.clientWidth)
    faults.push(`overflow: the page is ${page.scrollWidth} pixels wide in a window of ${page.clientWidth}`);
  for (const e of document.querySelectorAll("body, body *")) {
    const style = getComputedStyle(e), hides = (value) => value === "hidden" || value === "clip";
    if ((hides(style.overflowX) && e.scrollWidth > e.clientWidth + 1) ||
        (hides(style.overflowY) && e.scrollHeight > e.clientHeight + 1) ||
        e.getBoundingClientRect().left < -1)
      faults.push(`cut off: ${name(e)}`);
  }
  // The browser sets the text of a figure, so only the browser can say whether it fits.
  for (const image of document.images) {
    try { await image.decode(); } catch { faults.push(`broken image: ${name(image)}`); continue; }
    if (!image.src.startsWith("data:image/svg+xml;base64,")) continue;
    const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (c) => c.charCodeAt(0));
    const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml");
    const host = document.body.appendChild(document.createElement("div"));
    const drawn = host.attachShadow({mode: "open"}).appendChild(svg.documentElement);
    const frame = drawn.getBoundingClientRect();
    for (const text of drawn.querySelectorAll("text")) {
      const box = text.getBoundingClientRect();
      if (Math.max(frame.left - box.left, box.right - frame.right,
                   frame.top - box.top, box.bottom - frame.bottom) > 2)
        faults.push(`cut off in a figure: "${text.textContent}" in ${name(image)}`);
    }
    host.remove();
  }
  return faults;
})()"""


class Browser:
    """One tab, driven by the DevTools protocol over a pair of pipes, so that no port is opened."""

    def __init__(self, commands, replies):
        self.commands, self.replies = commands, replies
        self.events, self.pending, self.sent, self.session = [], b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)

    def read(self):
        while b"\0" not in self.pending:
            ready = select.select([self.replies], [], [], PATIENCE)[0]
            if not ready or not (chunk := os.read(self.replies, 1 << 20)):
                sys.exit("Chromium stopped answering.")
            self.pending += chunk
        message, _, self.pending = self.pending.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.read()).get("id") != self.sent:
            pass
        self.events.pop()
        if "error" in reply or "exceptionDetails" in reply["result"]:
            sys.exit(f"Chromium refused {method}: {reply}")
        return reply["result"]

    def evaluate(self, script):
        found = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        return found["result"]["value"]


@contextmanager
def chromium(program: str) -> Iterator[Browser]:
    (theirs_in, commands), (replies, theirs_out) = os.pipe(), os.pipe()
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # as root it does not start otherwise
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium wants the pipes as descriptors 3 and 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*shell, program, *FLAGS, *sandbox, f"--user-data-dir={profile}"]
        process = subprocess.Popen(command, stdin=theirs_in, stdout=theirs_out)
        os.close(theirs_in)
        os.close(theirs_out)
        try:
            yield Browser(commands, replies)
        finally:
            process.terminate()
            process.wait()
            os.close(commands)
            os.close(replies)


def complaints(events: list[dict], page: str) -> Iterator[str]:
    for event in events:
        method, told = event.get("method"), event.get("params", {})
        if method in ("Network.requestWillBeSent", "Network.webSocketCreated"):
            url = told.get("request", told)["url"]
            if url != page and not url.startswith("data:"):
                yield f"request: {url}"
        elif method == "Log.entryAdded" and told["entry"]["level"] == "error":
            yield f"console error: {told['entry']['text'][:200]}"
        elif method == "Runtime.consoleAPICalled" and told["type"] in ("error", "assert"):
            yield f"console error: {' '.join(str(part.get('value')) for part in told['args'])}"
        elif method == "Runtime.exceptionThrown":
            details = told["exceptionDetails"]
            yield f"console error: {details.get('exception', {}).get('description', details['text'])}"


def check(browser: Browser, report: Path, view: str, screenshots: Path) -> list[str]:
    width, page = WIDTHS[view], report.resolve().as_uri()
    browser.call(
        "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
    )
    browser.events.clear()
    browser.call("Page.navigate", url=page)
    while not any(event.get("method") == "Page.loadEventFired" for event in browser.events):
        browser.read()
    height = browser.evaluate("document.documentElement.scrollHeight")
    for number, top in enumerate(range(0, height, TILE), 1):
        clip = {"x": 0, "y": top, "width": width, "height": min(TILE, height - top), "scale": 1}
        picture = browser.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        (screenshots / f"{view}-{number:02}.png").write_bytes(b64decode(picture["data"]))
    faults = browser.evaluate(INSPECT)
    return [f"{view}: {fault}" for fault in dict.fromkeys([*complaints(browser.events, page), *faults])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("report", type=Path)
    parser.add_argument("--screenshots", type=Path, help="default: screenshots/ beside the report")
    asked = parser.parse_args()
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        parser.error(f"none of {', '.join(NAMES)} is on PATH")
    if not asked.report.is_file():
        parser.error(f"there is no file {asked.report}")
    screenshots = asked.screenshots or asked.report.parent / "screenshots"
    screenshots.mkdir(parents=True, exist_ok=True)
    with chromium(program) as browser:
        for domain in ("Page", "Runtime", "Log", "Network"):
            browser.call(f"{domain}.enable")
        # A request is recorded, and goes nowhere.
        offline = {"offline": True, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        browser.call("Network.emulateNetworkConditions", **offline)
        faults = [fault for view in WIDTHS for fault in check(browser, asked.report, view, screenshots)]
    print("\n".join(faults) or "No faults, wide or narrow.")
    print(f"Screenshots: {screenshots}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
