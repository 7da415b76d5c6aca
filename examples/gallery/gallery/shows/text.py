import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import markdown

_REPLY = """\
### Sowing plan

Peas go in **first**. A row of length $L$ takes $n = L / d$ seeds.

| Crop | Sow | Spacing |
|---|---|--:|
| Peas | March | 8 cm |
| Kale | June | 45 cm |

```python
seeds = {crop: 240 // gap for crop, gap in spacing.items()}
```
"""
_UNTRUSTED = "<script>alert(1)</script>\n\n![A chart](https://charts.example/beds.png)"


def show() -> list[rx.Component]:
    return [
        specimen("A reply", "Tables, maths and highlighted code.", markdown(_REPLY)),
        specimen(
            "Still arriving",
            "An open block shows as far as it goes.",
            markdown("```python\nseeds = {crop: 240"),
        ),
        specimen("Untrusted", "HTML stays text, and an image loads only on request.", markdown(_UNTRUSTED)),
    ]
