import typer

from rumbo.cli.root import app, with_runtime

commands = typer.Typer(
    help="The internal hosts that tenants may reach, beside RUMBO_ALLOWED_HOSTS.",
    no_args_is_help=True,
)
app.add_typer(commands, name="hosts")


@commands.command()
def allow(host: str) -> None:
    """Allow HOST or HOST:PORT for all projects. The next try honours it, with no restart."""
    from rumbo.delivery.allowed_hosts import allow_host

    print(f"Allowed {with_runtime(lambda runtime: allow_host(runtime, host))}.")


@commands.command()
def remove(host: str) -> None:
    """Take back what `allow` added."""
    from rumbo.delivery.allowed_hosts import remove_host

    print(f"Removed {with_runtime(lambda runtime: remove_host(runtime, host))}.")


@commands.command("list")
def show() -> None:
    """Print what `allow` has added, one per line."""
    from rumbo.delivery.allowed_hosts import added_hosts

    for host in with_runtime(added_hosts):
        print(host)
