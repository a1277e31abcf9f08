"""Debian's headless Chromium, driven through its debugging pipe."""

import json
import os
import time
from pathlib import Path
from typing import Any

from rig import LIFE_S, Json, Rig


class Browser:
    def __init__(self, rig: Rig) -> None:
        (command_end, self._commands), (answers, answer_end) = os.pipe(), os.pipe()
        script = f'exec "$@" 3<&{command_end} 4>&{answer_end} >/dev/null 2>&1'
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
        options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={rig.dir}/browser"]
        words = ["bash", "-c", script, "bash", "timeout", LIFE_S, "chromium", *options]
        self._process = rig.start(*words, pass_fds=(command_end, answer_end))
        os.close(command_end)
        os.close(answer_end)
        self._answers = rig.undo.enter_context(os.fdopen(answers, "rb"))
        rig.undo.callback(self._close)
        self.events: list[Json] = []
        self._session: Json = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")

    def _close(self) -> None:
        os.close(self._commands)
        self._process.wait(30)

    def _receive(self) -> Json:
        text = bytearray()
        while (byte := self._answers.read(1)) != b"\0":
            assert byte, "the browser ended"
            text += byte
        message: Json = json.loads(text)
        self.events.append(message)
        return message

    def call(self, method: str, **parameters: object) -> Json:
        request = {"id": len(self.events), "method": method, "params": parameters}
        os.write(self._commands, json.dumps(request | self._session).encode() + b"\0")
        while (answer := self._receive()).get("id") != request["id"]:
            pass
        assert "result" in answer, answer
        return dict(answer["result"])

    def open(self, path: Path, width: int = 1200) -> float:
        """Returns the seconds that it took."""
        size = {"width": width, "height": 3000, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        start, seen = time.monotonic(), len(self.events)
        self.call("Page.navigate", url=path.as_uri())
        while "Page.loadEventFired" not in [x.get("method") for x in self.events[seen:]]:
            self._receive()
        self.value("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        return time.monotonic() - start

    def value(self, expression: str) -> Any:
        options = {"returnByValue": True, "awaitPromise": True}
        return self.call("Runtime.evaluate", expression=expression, **options)["result"].get(
            "value"
        )

    def hover(self, chart: int, across: float = 0.5, down: float = 0.5) -> str:
        """What the tooltip says at that part of a chart."""
        box = self.value(
            f"document.querySelectorAll('svg')[{chart}].getBoundingClientRect().toJSON()"
        )
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return str(self.value("TIP.hidden ? '' : TIP.textContent"))

    def troubles(self) -> list[Json]:
        """Errors, dialogs, and requests for anything but the page itself."""
        bad = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        requests = [x for x in self.events if x.get("method") == "Network.requestWillBeSent"]
        extra = [x for x in requests if x["params"]["type"] != "Document"]
        return [x for x in self.events if x.get("method") in bad] + extra
