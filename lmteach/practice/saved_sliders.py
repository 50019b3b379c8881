"""How JupyterLab opens and saves notebooks under `lmteach start`.

A saved slider or drill is only a pointer into a kernel that has since gone, and would come back as
"Error displaying widget". Without the pointer, Jupyter shows its text.
"""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

WIDGET = "application/vnd.jupyter.widget-view+json"


def drop_sliders(model: dict[str, Any]) -> dict[str, Any]:
    """Take our widgets' pointers out of a file, as Jupyter's server describes one."""
    notebook = model.get("content") if model.get("type") == "notebook" else None
    for cell in (notebook or {}).get("cells", []):
        for output in cell.get("outputs", []):
            text = "".join(output.get("data", {}).get("text/plain", ""))
            if "to get the sliders" in text or text.startswith("Question D"):
                output["data"].pop(WIDGET, None)
    return model


class Contents(AsyncLargeFileManager):
    """Jupyter's usual handling of files, less our widgets' pointers."""

    async def get(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return drop_sliders(await super().get(*args, **kwargs))  # type: ignore[no-untyped-call]

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        return await super().save(drop_sliders(model), path)  # type: ignore[no-untyped-call]
