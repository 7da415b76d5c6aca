"""Start `seed-agents server`, then `reflex run` in the folder that holds `rxconfig.py`."""

import reflex as rx

from host.api import api
from host.pages import order, shop
from seed_agents.apps.mount import mount

app = rx.App(api_transformer=api, head_components=[rx.el.link(rel="icon", href="data:,")])
app.add_page(shop, route="/", title="Seeds · Allotment")
app.add_page(order, route="/order", title="Your order · Allotment")
mount(app, server="http://127.0.0.1:3050")
