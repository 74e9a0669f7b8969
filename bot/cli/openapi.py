import click

from bot.cli.common import print_json


@click.command()
def openapi() -> None:
    """Print the HTTP API's OpenAPI document.

    \b
    Example:
      modgate openapi > modgate.json
    """
    from bot.api.app import openapi_document

    print_json(openapi_document())
