"""Drives headless Chromium through its DevTools pipe, with the standard library alone."""
import base64
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CHROMIUM = shutil.which("chromium")
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowLeft": 37, "ArrowRight": 39}


class Browser:
    """One tab. `problems` collects the page's errors, and `requests` what it tries to load."""

    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory()
        # The protocol runs over descriptors 3 and 4. No host name resolves.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", str(CHROMIUM),
             "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
             "--hide-scrollbars", "--window-size=1400,900", f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            start_new_session=True)
        self.unread = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.problems: list[Any] = []
        self.requests: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.profile.cleanup()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise EOFError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
            self.problems.append(message["params"])
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def send(self, method: str, **parameters: Any) -> None:
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        self.send(method, **parameters)
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(reply)
        return reply["result"]

    def open(self, page: Path) -> None:
        self.problems, self.requests = [], []
        self.send("Page.navigate", url=page.as_uri())
        while self.receive().get("method") != "Page.loadEventFired" or not self.requests:
            pass

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def press(self, key: str) -> None:
        for phase in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=phase, key=key,
                      windowsVirtualKeyCode=KEY_CODES[key], text="\r" if key == "Enter" else "")

    def tab_to(self, text: str) -> None:
        """Press Tab until the focus is on a control whose label or text begins so."""
        for _ in range(200):
            self.press("Tab")
            focused = self.evaluate("document.activeElement.ariaLabel ?? "
                                    "document.activeElement.textContent")
            if focused.startswith(text):
                return
        raise LookupError(f"Tab never reaches {text!r}")

    def screenshot(self, selector: str, path: Path) -> None:
        clip = self.evaluate(f"""(({{x, y, width, height}}) =>
            ({{x: x + scrollX, y: y + scrollY, width, height, scale: 1}}))
            (document.querySelector({json.dumps(selector)}).getBoundingClientRect())""")
        reply = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(reply["data"]))
