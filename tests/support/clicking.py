"""Driving the dashboard's pages in a browser."""

# The server gets every message a second time, as it does when a slow page is pressed again.
ECHO = """
const send = WebSocket.prototype.send;
Object.assign(window, { echoAfter: null, unsent: 0, lastHeard: 0 });
WebSocket.prototype.send = function (message) {
  const [copy, gap] = [message.slice(), window.echoAfter];
  this.onHeard ??= this.addEventListener("message", () => (lastHeard = performance.now())) ?? true;
  send.call(this, message);
  lastHeard = performance.now();
  if (gap === null) return;
  window.echoAfter = null;
  unsent++;
  setTimeout(() => (send.call(this, copy), unsent--, (lastHeard = performance.now())), gap);
};
"""
_AT_REST = """() => !window.unsent && performance.now() - (window.lastHeard ?? 0) > 100
  && document.querySelector("[data-test-script-state=notRunning] h1")
  && !document.querySelector("[data-testid=stSkeleton]")"""


def button(page, name):
    return page.get_by_role("button", name=name).first


def in_dialog(page, name):
    return button(page.get_by_role("dialog"), name)


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path()


def upload(page, files, at=0):
    """Give files to an uploader, and wait until it lists them."""
    uploader = page.get_by_test_id("stFileUploader").nth(at)
    uploader.locator("input").set_input_files(files)
    uploader.get_by_test_id("stFileChip").first.wait_for()


def as_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def at_rest(page):
    page.wait_for_function(_AT_REST, polling=20)


def double_click(control, gap, echo=True, timeout=None):
    """Two real clicks, `gap` milliseconds apart, on a page that has the `ECHO` script.

    They carry their own times, so that a busy machine cannot stretch the gap. With `echo`, what
    the first sends to the server is sent again too. Returns how many clicks the page heard.
    """
    page = control.page
    control.click(trial=True, timeout=timeout)
    area = control.bounding_box(timeout=timeout)
    spot = {"x": area["x"] + area["width"] / 2, "y": area["y"] + area["height"] / 2}
    started = page.evaluate(
        """gap => {
          window.heard = 0;
          window.count ??= it => (heard += it.isTrusted && !it.target.matches("label input"));
          document.addEventListener("click", window.count, { capture: true });
          window.echoAfter = gap;
          return Date.now();
        }""",
        gap if echo else None,
    )
    mouse = page.context.new_cdp_session(page)
    for count, delay in (1, 0), (2, gap):
        page.wait_for_timeout(delay)
        for kind in "mousePressed", "mouseReleased":
            event = {"type": kind, "button": "left", "timestamp": (started + delay) / 1000}
            mouse.send("Input.dispatchMouseEvent", {**event, **spot, "clickCount": count})
    at_rest(page)
    return page.evaluate("() => (window.echoAfter = null, window.heard)")
