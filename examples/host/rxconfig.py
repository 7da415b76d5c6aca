import reflex as rx

config = rx.Config(
    app_name="host",
    backend_host="127.0.0.1",
    show_built_with_reflex=False,
    telemetry_enabled=False,
    plugins=[rx.plugins.RadixThemesPlugin(theme=rx.theme(accent_color="grass", gray_color="olive"))],
    disable_plugins=[rx.plugins.SitemapPlugin],
)
