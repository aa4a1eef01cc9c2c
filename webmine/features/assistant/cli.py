"""webmine mcp"""

import typer

from webmine.errors import WebmineError

commands = typer.Typer()


@commands.command()
def mcp() -> None:
    """Let an assistant search and read the collections: an MCP server on standard input and output."""
    from webmine.store.database import Store

    try:
        from webmine.features.assistant.server import make_server
    except ImportError as error:
        raise WebmineError(f"This needs the MCP SDK ({error}).", "Run: pip install 'mcp>=2.3,<3'") from None
    with Store() as store:
        make_server(store).run()
