"""Print the public names of the Python package, one on each line, without importing it.

They are the names of __all__, and each class's bases, fields, attributes, methods and parameters. A
parameter or field has its position, since callers may rely on that.
"""

import argparse
import ast
from collections.abc import Iterator
from pathlib import Path


def is_public(name: str) -> bool:
    return not name.startswith("_") or name == "__init__"


def method_names(owner: str, method: ast.FunctionDef) -> Iterator[str]:
    name, arguments = f"{owner}.{method.name}", method.args
    yield name
    for position, parameter in enumerate(arguments.posonlyargs + arguments.args):
        yield f"{name} {position} {parameter.arg}"
    for parameter in arguments.kwonlyargs:
        yield f"{name} keyword {parameter.arg}"
    if arguments.kwarg:
        yield f"{name} keyword *"


def class_names(definition: ast.ClassDef) -> Iterator[str]:
    owner = definition.name
    yield from (f"{owner} base {ast.unparse(base)}" for base in definition.bases)
    fields = [ast.unparse(n.target) for n in definition.body if isinstance(n, ast.AnnAssign)]
    yield from (f"{owner}.{name} {place}" for place, name in enumerate(filter(is_public, fields)))
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef) and node in definition.body and is_public(node.name):
            yield from method_names(owner, node)
        match node:
            case ast.Attribute(ast.Name("self"), attribute, ast.Store()) if is_public(attribute):
                yield f"{owner}.{attribute}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    paths = parser.parse_args().package.glob("*.py")
    nodes = [node for path in paths for node in ast.parse(path.read_text("utf-8")).body]
    (exported,) = (
        ast.literal_eval(node.value)
        for node in nodes
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    names = set(exported)
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node.name in exported:
            names.update(class_names(node))
    print(*sorted(names), sep="\n")


if __name__ == "__main__":
    main()
