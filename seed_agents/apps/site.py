import reflex as rx

app = rx.App()
app.add_page(lambda: rx.heading("Seed Agents"), route="/hm/agents")
