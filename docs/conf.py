"""Sphinx's settings. scripts/build_book.py gathers the pages and runs it."""

from importlib import metadata

project = html_title = "Linear models with lmteach"
release = metadata.version("lmteach")
language = "en"
extensions = ["myst_nb", "book.extension"]

# Read Markdown as Jupyter and a repository's viewer do.
myst_enable_extensions = ["amsmath", "colon_fence", "dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
myst_heading_anchors = 4
smartquotes = False
highlight_language = "text"

nb_execution_mode = "off"
nb_merge_streams = True
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
# `explain` stores Markdown, with tables and mathematics.
nb_render_markdown_format = "myst"

# As SVG, MathJax is one file with no fonts to load. Its menu would ask for more files.
mathjax_path = "mathjax/tex-svg-full.js"
mathjax3_config = {
    "options": {"enableMenu": False},
    # Without `noundefined`, an unknown command is an error that scripts/check_book.py can see.
    "tex": {"packages": {"[-]": ["noundefined"]}},
}

html_theme = "sphinx_book_theme"
html_theme_options = {
    "footer_content_items": [],
    "navbar_persistent": [],
    "use_download_button": False,
    "use_fullscreen_button": False,
}
html_context = {"default_mode": "auto"}
html_static_path = ["book/static"]
html_css_files = ["book.css", "controls.css", "print.css"]
html_js_files = ["exercises.js", "kept.js", "answers.js", "reading.js"]
templates_path = ["book/templates"]
html_favicon = "book/static/icon.svg"
html_show_copyright = False
html_copy_source = False
html_use_index = False
toc_object_entries = False
