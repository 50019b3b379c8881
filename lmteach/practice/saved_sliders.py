"""How JupyterLab opens and saves notebooks under `lmteach start`.

A saved slider is only a pointer into a kernel that has since gone, and would come back as "Error
displaying widget". Without the pointer, Jupyter shows the slider's own text: run the cell.
"""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

WIDGET = "application/vnd.jupyter.widget-view+json"


def drop_sliders(model: dict[str, Any]) -> dict[str, Any]:
    """Take the sliders' pointers out of a file, as Jupyter's server describes one."""
    notebook = model.get("content") if model.get("type") == "notebook" else None
    for cell in (notebook or {}).get("cells", []):
        for output in cell.get("outputs", []):
            if "to get the sliders" in "".join(output.get("data", {}).get("text/plain", "")):
                output["data"].pop(WIDGET, None)
    return model


class Contents(AsyncLargeFileManager):
    """Jupyter's usual handling of files, less the sliders' pointers."""

    async def get(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return drop_sliders(await super().get(*args, **kwargs))  # type: ignore[no-untyped-call]

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        return await super().save(drop_sliders(model), path)  # type: ignore[no-untyped-call]
