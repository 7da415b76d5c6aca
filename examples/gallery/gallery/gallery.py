"""Start it with `reflex run`, in the folder that holds `rxconfig.py`."""

import reflex as rx

from gallery.pages import add_gallery

app = rx.App(head_components=[rx.el.link(rel="icon", href="data:,")])
add_gallery(app)
