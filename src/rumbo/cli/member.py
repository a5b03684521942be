import typer

from rumbo.cli.root import app, with_runtime

commands = typer.Typer(help="Help members who cannot sign in.", no_args_is_help=True)
app.add_typer(commands, name="member")


@commands.command()
def reset(email: str) -> None:
    """Print a link that sets a new password, for each of this member's projects."""
    from rumbo.errors import NotFound
    from rumbo.members.invitations import reset_links

    links = with_runtime(lambda runtime: reset_links(runtime, email.strip().lower()))
    if not links:
        raise NotFound(f"No active member who has joined or been invited has the address {email}.")
    for project, link in links:
        print(f"{project}\n  {link}")
