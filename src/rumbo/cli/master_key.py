from typing import Annotated

import typer

from rumbo.cli.root import app, database

commands = typer.Typer(help="Change the master key.", no_args_is_help=True)
app.add_typer(commands, name="master-key")


@commands.command()
def rotate(
    leaked: Annotated[
        bool,
        typer.Option("--leaked", help="Also end every link that was sent, but unsubscribe links."),
    ] = False,
) -> None:
    """Move to the first key in RUMBO_SECRET_KEY or, if that is not set, write a new master.key."""
    import uvloop

    from rumbo.operations.rotation import rotate
    from rumbo.settings import Settings

    with database() as settings:
        generated = None if Settings().secret_key else settings.data_dir / "master.key"
        uvloop.run(rotate(settings, generated, leaked))
    print(
        f"Wrote a new {generated}."
        if generated
        else "Only the first key in RUMBO_SECRET_KEY is needed from now on."
    )
    print("Earlier backups need the old key. Make a new backup.")


@commands.command()
def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Go on with a new master key when the old one is lost, and with it every stored secret."""
    import uvloop

    from rumbo.operations.rotation import start_afresh

    if not yes:
        typer.confirm("Stored secrets and the links already sent will be lost. Go on?", abort=True)
    with database() as settings:
        uvloop.run(start_afresh(settings))
    print("Enter each connector's secrets again, and renew signing secrets and inbound addresses.")
