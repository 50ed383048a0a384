"""The Tk window. It shows the pictures that it is given, and reports each click and each entered text."""

import ctypes
import sys
import tkinter
from collections.abc import Callable

from workprint.assist.desktop.drawing import BUTTON_BOXES, HEIGHT, WIDTH
from workprint.assist.screens import Action


class WorkloadWindow:
    """Any thread may call it while `root.mainloop()` runs: tkinter hands the calls to the window's own thread."""

    def __init__(self, report: Callable[[Action], None]) -> None:
        if sys.platform == "win32":
            # On a scaled display Windows would otherwise stretch the picture, and no frame would match it.
            ctypes.windll.shcore.SetProcessDpiAwareness(2)
        self._report = report
        self._pictures: list[tkinter.PhotoImage] = []
        self.root = tkinter.Tk(className="workprint-workload")
        self.root.overrideredirect(True)
        self.root.attributes("-topmost", True)
        self.root.geometry(f"{WIDTH}x{HEIGHT}+0+0")
        # A canvas is repainted in one piece, so a frame holds the old screen or the new, never half of each.
        self._canvas = tkinter.Canvas(self.root, width=WIDTH, height=HEIGHT, highlightthickness=0, background="white")
        self._canvas.pack()
        self._item = self._canvas.create_image(0, 0, anchor="nw")
        self._canvas.bind("<Button-1>", lambda event: self._pressed(event.x, event.y))
        self.root.update()

    def load(self, pngs: list[bytes]) -> None:
        self._pictures = [tkinter.PhotoImage(data=png) for png in pngs]

    def show(self, picture: int) -> None:
        # Tk blanks a picture once Python drops it, so the one on show is held across the next `load`.
        showing = self._pictures[picture]
        self._canvas.itemconfigure(self._item, image=showing)
        self._showing = showing
        self.root.update_idletasks()

    def click(self, label: str) -> None:
        left, top, right, bottom = BUTTON_BOXES[label]
        self._canvas.event_generate("<Button-1>", x=(left + right) // 2, y=(top + bottom) // 2)

    def enter(self, text: str) -> None:
        self._report(Action("type", text))

    def _pressed(self, x: int, y: int) -> None:
        for label, (left, top, right, bottom) in BUTTON_BOXES.items():
            if left <= x <= right and top <= y <= bottom:
                self._report(Action("click", label))
