"""Rebuild every model in webmine/pages/models from the data folder."""

from benchmarks.datasets import argument_parser
from benchmarks.training import main_text, metadata, records, segments, speakers


def main() -> None:
    data_folder = argument_parser(__doc__).parse_args().data
    for model in (main_text, segments, records, metadata, speakers):  # the others build on the main text
        print(f"Training {model.__name__.rpartition('.')[2]}", flush=True)
        model.train(data_folder)


if __name__ == "__main__":
    main()
