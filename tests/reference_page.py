"""Prints docs/options.md from the commands' own help. `make docs` runs it; a test compares."""

import click

from mstcluster.cli.main import group
from mstcluster.cli.options import Flag


def page():
    """An option group that several commands share is printed once."""
    sections = {}
    for name, command in group.commands.items():
        context = click.Context(command, info_name=name)
        for option in command.params:
            if isinstance(option, Flag):
                users = sections.setdefault(option.section, {}).setdefault(
                    option.get_help_record(context), []
                )
                users.append(name)
    lines = [
        "# Options",
        "",
        "This page is made from the help of all commands. To see one command's options, run:",
        "",
        "```sh",
        "mstcluster cluster --help-all",
        "```",
        "",
        "In Python, `--min-size 20` is the keyword `min_size=20`.",
    ]
    for section, options in sections.items():
        lines += ["", f"## {section}", "", "| Option | Commands | Meaning |", "|---|---|---|"]
        for (flags, meaning), users in options.items():
            who = "all" if len(users) == len(group.commands) else ", ".join(users)
            cells = f"`{flags}`", who, " ".join(meaning.split())
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
