"""Putting a solution into its notebook cell, without running the whole lesson."""

import ast


def statements(cells):
    code = (cell.source for cell in cells if cell.cell_type == "code")
    return [statement for source in code for statement in ast.parse(source).body]


def is_blank(statement):
    return any(isinstance(n, ast.Constant) and n.value is ... for n in ast.walk(statement))


def is_import(statement):
    return isinstance(statement, ast.Import | ast.ImportFrom)


def written(node):
    """The notebook's variables that a statement binds, or assigns into."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.comprehension):
        return set()
    if isinstance(getattr(node, "ctx", None), ast.Store):
        if isinstance(node, ast.Name):
            return {node.id}
        if isinstance(node, ast.Subscript | ast.Attribute):
            return read(node.value)
    return set().union(*map(written, ast.iter_child_nodes(node)))


def read(node):
    """The notebook's variables that a statement needs."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = set().union(*map(read, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return names | written(node)
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        names -= {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
    if isinstance(node, ast.FunctionDef | ast.For | ast.With) or hasattr(node, "generators"):
        stores = (n for n in ast.walk(node) if isinstance(n, ast.Name))
        names -= {n.id for n in stores if isinstance(n.ctx, ast.Store)}
    return names


def needed_for(goal, earlier):
    """`goal`, after only those earlier statements that it depends on."""
    kept, wanted = [], set()
    for statement in reversed(earlier + goal):
        if statement in goal or written(statement) & wanted:
            kept.append(statement)
            if isinstance(statement, ast.Assign | ast.FunctionDef):
                wanted -= written(statement)
            wanted |= read(statement)
    return kept[::-1]


def feedback_with_solution(cells, position, code):
    """What an answer cell shows once its blanks give way to the solution's code."""
    *setting, check = statements([cells[position]])
    givens = [statement for statement in setting if not is_blank(statement)]
    first_blank = next(i for i, statement in enumerate(setting) if is_blank(statement))
    filled = [*givens[:first_blank], *ast.parse(code).body, *givens[first_blank:], check]
    lesson = [statement for statement in statements(cells[:position]) if not is_blank(statement)]
    variables = {}
    exec(ast.unparse(ast.Module(needed_for(filled, lesson)[:-1], [])), variables)
    return eval(ast.unparse(check), variables)


def overwritten(cells, position, code):
    """The lesson's variables that pasting a solution would change under the later cells."""
    earlier = statements(cells[: position + 1])
    changed = set()
    for statement in ast.parse(code).body:
        for name in set() if is_import(statement) else written(statement):
            last = next((s for s in reversed(earlier) if name in written(s)), None)
            if last and not is_blank(last) and ast.dump(last) != ast.dump(statement):
                changed.add(name)
            else:
                changed.discard(name)
    harmed = set()
    for statement in statements(cells[position + 1 :]):
        harmed |= changed & read(statement)
        changed -= written(statement)
    return harmed
