"""The AI panel's browser code. The gateway serves it to the browser workspace, and the editor gets it bundled."""

from pathlib import Path

PANEL_FOLDER = Path(__file__).parent
