"""The reference page. `python -m bananalock.settings.reference > docs/settings.md` renews it."""

from bananalock.settings.kinds import Choice, Switch
from bananalock.settings.schema import DEFAULTS, PRESETS, SETTINGS, Setting, Weaker, show

INTRODUCTION = """\
<!-- Generated: python -m bananalock.settings.reference > docs/settings.md -->
# Settings

| To change a setting | Use |
|---|---|
| Permanently | Settings in the app, or `bananalock config set lock_after 15` |
| For one run | `bananalock --set lock_after=15` |
| By hand | `settings.toml`; [files.md](files.md) says where it is |

```toml
lock_after = 15  # comments survive changes made by BananaLock
unlock_mode = "off"
```

The file is TOML in UTF-8, with or without a byte order mark, and with Unix or Windows line endings. A setting
that is not in the file has its default. If any name or value is wrong, BananaLock says which, uses nothing
from the file and does not write to it.

Each setting below says which change makes BananaLock less strict. Once someone is enrolled, such a change
needs an owner check, in the app and on the command line: you confirm that it is you, by face or password.
Anyone who can run commands in your account can still edit the file.
"""
PRESETS_ARE = "These are the buttons on the Recognition tab of Settings."
UNORDERED = {Weaker.ANY_CHANGE: "any change", Weaker.ADDITION: "adding one", Weaker.NEITHER: "never"}


def page() -> str:
    return "\n".join(
        [INTRODUCTION, *(_section(key, setting) for key, setting in SETTINGS.items()), _presets()]
    )


def _section(key: str, setting: Setting) -> str:
    default = show(DEFAULTS, key)
    choices = "".join(f"- `{choice}`: {meaning}\n" for choice, meaning in setting.choice_help.items())
    choices += "\n" if choices else ""
    return (
        f"## `{key}`\n\n**{setting.label}.** {setting.help}\n\n{choices}"
        "| Default | Allowed | Less strict |\n|---|---|---|\n"
        f"| {f'`{default}`' if default else 'empty'} | {setting.kind.allowed} | {_weaker(setting)} |\n"
    )


def _weaker(setting: Setting) -> str:
    higher = setting.weaker is Weaker.HIGHER
    if words := UNORDERED.get(setting.weaker):
        return words
    if isinstance(setting.kind, Switch):
        return setting.kind.show(higher)
    if isinstance(setting.kind, Choice):
        return "later in that list" if higher else "earlier in that list"
    return "higher" if higher else "lower"


def _presets() -> str:
    rows = (
        f"| {name} | {', '.join(f'`{key} = {value:g}`' for key, value in values.items())} |\n"
        for name, values in PRESETS.items()
    )
    return f"## Presets\n\n{PRESETS_ARE}\n\n| Preset | Sets |\n|---|---|\n" + "".join(rows)


if __name__ == "__main__":
    print(page(), end="")
