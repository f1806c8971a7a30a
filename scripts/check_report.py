"""Open a report in headless Chromium, wide and narrow, and fail on whatever a reader would trip over.

    python scripts/check_report.py REPORT.html [--screenshots FOLDER] [--opening PICTURE.png [--answers N]]

It fails on console errors, on any request beyond the page itself, and on content that overflows or is cut
off, in the page or in a figure. A table that scrolls sideways is not cut off. It needs Playwright, and uses
the Chromium that is on PATH.
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

WIDTHS = {"wide": 1280, "narrow": 375}
OPENING_WIDTH = 1000
TILE = 2000  # pixels of the page in one screenshot
PATIENCE = 120_000  # milliseconds
NAMES = ["chromium", "chromium-browser", "google-chrome"]
FLAGS = ["--disable-gpu", "--disable-quic"]
INSPECT = """async () => {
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
}"""


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS, timeout=PATIENCE)


@contextmanager
def opened(browser: Browser, report: Path, width: int, faults: list[str], scale: float = 1) -> Iterator[Page]:
    """The report in a window with no network. What goes wrong in it is added to `faults`."""
    address = report.resolve().as_uri()

    def requested(url: str) -> None:
        if url != address and not url.startswith("data:"):
            faults.append(f"request: {url}")

    def logged(message) -> None:
        if message.type in ("error", "assert"):
            faults.append(f"console error: {message.text[:200]}")

    window = {"width": width, "height": 900}
    with browser.new_context(viewport=window, device_scale_factor=scale, offline=True) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: requested(request.url))
        page.on("websocket", lambda socket: requested(socket.url))
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(f"console error: {error.name}: {error.message}"))
        page.goto(address)
        yield page


def check(browser: Browser, report: Path, screenshots: Path | None = None) -> list[str]:
    """The faults of the page at each width."""
    found = []
    for view, width in WIDTHS.items():
        faults: list[str] = []
        with opened(browser, report, width, faults) as page:
            height = page.evaluate("document.documentElement.scrollHeight")
            for number, top in enumerate(range(0, height if screenshots else 0, TILE), 1):
                clip = {"x": 0, "y": top, "width": width, "height": min(TILE, height - top)}
                page.screenshot(path=screenshots / f"{view}-{number:02}.png", clip=clip, full_page=True)
            faults.extend(page.evaluate(INSPECT))
        found += [f"{view}: {fault}" for fault in dict.fromkeys(faults)]
    return found


def save_opening(browser: Browser, report: Path, picture: Path, answers: int) -> None:
    """A picture of the page from its top to the end of so many answers."""
    with opened(browser, report, OPENING_WIDTH, [], scale=1.5) as page:
        last = page.locator(".answer").all()[:answers] or [page.locator("#answers")]
        box = last[-1].bounding_box()
        clip = {"x": 0, "y": 0, "width": OPENING_WIDTH, "height": box["y"] + box["height"] + 12}
        page.screenshot(path=picture, clip=clip, full_page=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("report", type=Path)
    parser.add_argument("--screenshots", type=Path, help="default: screenshots/ beside the report")
    parser.add_argument("--opening", type=Path, help="only save a picture of the page's opening here")
    parser.add_argument("--answers", type=int, default=2, help="how many that picture shows; default: 2")
    asked = parser.parse_args()
    if find_chromium() is None:
        parser.error(f"none of {', '.join(NAMES)} is on PATH")
    if not asked.report.is_file():
        parser.error(f"there is no file {asked.report}")
    screenshots = asked.screenshots or asked.report.parent / "screenshots"
    with chromium() as browser:
        if asked.opening:
            save_opening(browser, asked.report, asked.opening, asked.answers)
            return 0
        faults = check(browser, asked.report, screenshots)
    print("\n".join(faults) or "No faults, wide or narrow.")
    print(f"Screenshots: {screenshots}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
