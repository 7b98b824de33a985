"""`train`, `push` and `deploy`"""

from argparse import Namespace

import yaml

from lorelingo.errors import LorelingoError


def train(options: Namespace) -> None:
    from lorelingo.training.recipe import Recipe
    from lorelingo.training.setup import Run

    settings = {key: value for key, value in vars(options).items() if key not in ("run", "recipe", "set")}
    for setting in options.set:
        key, _, value = setting.partition("=")
        try:
            settings[key.replace("-", "_")] = yaml.safe_load(value or "''")
        except yaml.YAMLError as error:
            raise LorelingoError(f"--set {setting} is not of the form key=value.") from error
    recipe = Run.of(Recipe.load(options.recipe, **settings)).recipe

    from lorelingo.training.train import train

    if train(recipe):
        print(recipe.output)


def push(options: Namespace) -> None:
    from lorelingo.hub.push import push

    print(f"{options.repo}@{push(options.folder, options.repo, options.public)}")


def deploy(options: Namespace) -> None:
    from lorelingo.hub import space

    if options.folder:
        space.write(options.folder, options.model)
        print(options.folder)
    else:
        print(space.deploy(options.space, options.model, options.public, options.hardware))
