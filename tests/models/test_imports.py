import grimp


def test_no_module_of_models_is_in_an_import_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("judgebench", cache_dir=None)
    circles = [
        (module, *chain)
        for module in sorted(graph.find_descendants("judgebench.models"))
        for imported in graph.find_modules_directly_imported_by(module)
        if (chain := graph.find_shortest_chain(imported, module))
    ]
    assert circles == []
